/* The line between the load and a wire format. The benchmarks add other servers' formats. */
#ifndef CN_CLIENTS_LOAD_DIALECT_H
#define CN_CLIENTS_LOAD_DIALECT_H
#include "clients/load/load.h"

/* So long a run that no game is ever won, while each move is still judged. */
constexpr int CN_LOAD_N = 1000;

/* clang-format off */
#define CN_LOAD_COLUMNS {.first = -8, .count = 17}
/* clang-format on */

enum cn_scanned { CN_SCANNED_TYPE, CN_SCANNED_PLY, CN_SCANNED_COL, CN_SCANNED_COUNT };

struct cn_member {
    struct cn_link link;
    struct cn_load *load;
    const struct cn_node *node;
    uint32_t room;
    uint32_t index;                     /* In its room. The players come first. */
    uint32_t seen;                      /* How many moves it has had. */
    uint16_t offsets[CN_SCANNED_COUNT]; /* Where each field was in the last move. */
    bool is_upgraded;                   /* To a WebSocket. */
    bool has_joined, has_left;
};

/* The functions write by appending to `member->link.out`. */
struct cn_dialect {
    const char *name;
    struct {
        int first, count;
    } columns;
    bool announces_start; /* Nobody may move in a match until both players have heard. */
    void (*greet)(struct cn_member *member);
    void (*join_again)(struct cn_member *member); /* Needed with cn_member_put_off(). */
    void (*move)(struct cn_member *member, uint32_t ply, int col);
    void (*leave)(struct cn_member *member); /* Needed for cn_load_leave(). */

    /* Takes whole messages from the front of `input`. */
    void (*read)(struct cn_member *member, struct cn_span *input);
};

extern const struct cn_dialect cn_tcp_dialect, cn_websocket_dialect;

static inline bool cn_member_plays(const struct cn_member *member)
{
    return member->index < CN_PLAYERS;
}

/* What a dialect reports as it reads. */
void cn_member_joined(struct cn_member *member);
void cn_member_seated(struct cn_member *member, int64_t player); /* Joined; 0 for a spectator. */
void cn_member_put_off(struct cn_member *member, double seconds);
void cn_member_started(struct cn_member *member);
void cn_member_saw_move(struct cn_member *member, int64_t ply, int64_t col);
void cn_member_left(struct cn_member *member);
void cn_member_puzzled(struct cn_member *member, const char *problem, struct cn_span message);
[[gnu::format(printf, 2, 3)]]
void cn_member_fail(struct cn_member *member, const char *format, ...);
#endif
