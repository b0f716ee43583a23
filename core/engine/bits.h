/* Bit tricks that the searches share. */
#ifndef CN_CORE_ENGINE_BITS_H
#define CN_CORE_ENGINE_BITS_H
#include <stdint.h>

static inline uint64_t cn_bit(int index)
{
    return UINT64_C(1) << index;
}

/* Bits `first` to `last`, both included. */
static inline uint64_t cn_bit_span(int first, int last)
{
    return (UINT64_MAX << first) & (UINT64_MAX >> (63 - last));
}

static inline uint64_t cn_lowest_bit(uint64_t bits)
{
    return bits & -bits;
}

/* `bits` must not be 0. */
static inline int cn_lowest_index(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

static inline int cn_count_bits(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

/* One step of SplitMix64 (Steele, Lea and Flood), for hash keys and for chance. */
static inline uint64_t cn_scramble(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}
#endif
