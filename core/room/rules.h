/* What a room's maker may choose. */
#ifndef CN_CORE_ROOM_RULES_H
#define CN_CORE_ROOM_RULES_H
#include "core/base/pack.h"
#include "core/connectn.h"
#include "core/room/error.h"

/* The largest whole number that every JSON reader holds exactly. */
constexpr int64_t CN_WHOLE_MAX = 9'007'199'254'740'991;

constexpr int CN_SIDE_MAX = 1'000'000; /* For n, rows and cols. */
constexpr int CN_MOVES_MAX = 5'000'000;
constexpr int CN_SEATS_MAX = 100;
constexpr int CN_OPEN_SEATS_MAX = 1000; /* Players in an open room at one time. */
constexpr int CN_OPENING_MAX = 1000;
constexpr int CN_WEEK_MS = 7 * 24 * 3600 * 1000; /* The longest grace, clock and silence. */

enum cn_mode { CN_MODE_MATCH, CN_MODE_OPEN };

struct cn_clock {
    uint32_t initial_ms; /* 0 in a game with no clock. */
    uint32_t increment_ms;
    bool per_move; /* Every turn has `initial_ms` afresh. */
};

struct cn_rules {
    uint32_t n;
    uint32_t rows, cols; /* 0 for no limit. */
    bool diagonals;
    enum cn_mode mode;
    uint32_t max_moves;
    uint32_t grace_ms;
    uint32_t seats;
    struct cn_clock clock;
    uint32_t opening_count;
    const int64_t *opening; /* Borrowed. */
};

extern const struct cn_rules cn_default_rules;
extern const struct cn_clock cn_matchmade_clock;

/* Whether rules that are each in range also fit together. */
[[nodiscard]] enum cn_error cn_rules_check(const struct cn_rules *rules);

/* An empty board for these rules; `seed` is as for cn_board_create_shaped(). Never null. */
struct cn_board *cn_rules_board(const struct cn_rules *rules, uint64_t seed);

/* Equal rules pack to equal bytes. */
void cn_rules_pack(struct cn_buffer *out, const struct cn_rules *rules);
void cn_rules_unpack(struct cn_unpacker *in, struct cn_rules *rules,
                     int64_t opening[CN_OPENING_MAX]);
#endif
