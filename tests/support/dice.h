/* Random numbers that a seed repeats on every machine (SplitMix64). */
#ifndef CN_TESTS_SUPPORT_DICE_H
#define CN_TESTS_SUPPORT_DICE_H
#include <stdint.h>

#include "core/base/memory.h"

struct dice {
    uint64_t state;
};

static inline uint64_t dice_bits(struct dice *dice)
{
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint32_t dice_below(struct dice *dice, uint64_t bound)
{
    return (uint32_t)((dice_bits(dice) >> 32) * bound >> 32);
}

/* Never, for 0. */
static inline bool dice_one_in(struct dice *dice, uint32_t odds)
{
    return odds && dice_below(dice, odds) == 0;
}

#define DICE_PICK(dice, array) ((array)[dice_below(dice, CN_COUNT_OF(array))])
#endif
