/* The stored form of numbers and text: LEB128 integers, and strings that end in NUL. */
#ifndef CN_CORE_BASE_PACK_H
#define CN_CORE_BASE_PACK_H
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

constexpr int CN_PACKED_NUMBER_MAX = 10;

static inline void cn_pack(struct cn_buffer *out, uint64_t number)
{
    uint8_t *start = (uint8_t *)cn_buffer_reserve(out, CN_PACKED_NUMBER_MAX), *at = start;
    for (; number >= 0x80; number >>= 7) *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    out->size += (size_t)(at - start);
}

/* Zigzag, so that small negative numbers are short too. */
static inline void cn_pack_signed(struct cn_buffer *out, int64_t number)
{
    cn_pack(out, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

static inline void cn_pack_text(struct cn_buffer *out, const char *text)
{
    cn_buffer_add(out, text, strlen(text) + 1);
}

/* Reads untrusted bytes. A fault sets `failed` and yields a harmless value, so a caller can read
 * a whole structure and check once. */
struct cn_unpacker {
    const char *at, *end;
    bool failed;
};

static inline uint64_t cn_unpack(struct cn_unpacker *in, uint64_t max)
{
    if (in->at < in->end && (uint8_t)*in->at <= CN_MIN(max, 0x7f)) return (uint8_t)*in->at++;
    uint64_t number = 0;
    for (unsigned shift = 0; in->at < in->end && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*in->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (number > max) break;
        if (byte < 0x80) return number;
    }
    in->failed = true;
    return 0;
}

static inline uint32_t cn_unpack_u32(struct cn_unpacker *in, uint32_t max)
{
    return (uint32_t)cn_unpack(in, max);
}

static inline int64_t cn_unpack_signed(struct cn_unpacker *in)
{
    uint64_t zigzag = cn_unpack(in, UINT64_MAX);
    return (int64_t)(zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1);
}

/* Points into the input, or returns null. */
static inline const char *cn_unpack_bytes(struct cn_unpacker *in, size_t size)
{
    if (size > (size_t)(in->end - in->at)) {
        in->failed = true;
        return nullptr;
    }
    in->at += size;
    return in->at - size;
}

/* Points into the input. */
static inline const char *cn_unpack_text(struct cn_unpacker *in, size_t length_max)
{
    size_t length = strnlen(in->at, (size_t)(in->end - in->at));
    if (length > length_max) in->failed = true;
    const char *text = cn_unpack_bytes(in, length + 1);
    return in->failed ? "" : text;
}
#endif
