/* Tests on eight bytes at once. Each is true if it holds for any of them. */
#ifndef CN_PROTOCOL_SCAN_H
#define CN_PROTOCOL_SCAN_H
#include <stdint.h>
#include <string.h>

#define CN_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline uint64_t cn_scan_load(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* A byte below the space borrows, which sets its top bit. */
static inline bool cn_scan_has_unprintable(uint64_t word)
{
    return ((word - CN_EACH_BYTE(' ')) | word) & CN_EACH_BYTE(0x80);
}

static inline bool cn_scan_has_byte(uint64_t word, char byte)
{
    uint64_t difference = word ^ CN_EACH_BYTE((uint8_t)byte);
    return (difference - CN_EACH_BYTE(1)) & ~difference & CN_EACH_BYTE(0x80);
}
#endif
