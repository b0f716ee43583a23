/* Random openings, so that bots which always answer alike still play different games. */
#ifndef CN_CLIENTS_ARENA_OPENING_H
#define CN_CLIENTS_ARENA_OPENING_H
#include "core/room/rules.h"

/* The state of nrand48(), whose sequence POSIX fixes: a seed means the same on every machine. */
struct cn_dice {
    unsigned short state[3];
};

struct cn_dice cn_dice_from_seed(uint32_t seed);

/* Writes the rules' own opening, then up to `moves` random ones near the middle, and returns how
 * many columns that makes. It stops short where every move would end the game or let the next
 * player win at once. */
uint32_t cn_opening_draw(const struct cn_rules *rules, uint32_t moves, struct cn_dice *dice,
                         int64_t opening[CN_OPENING_MAX]);
#endif
