/* A player's mirror of a room. It needs only the events from the latest start, which is all that
 * a joiner is sent. No I/O. */
#ifndef CN_CLIENTS_C_GAME_H
#define CN_CLIENTS_C_GAME_H
#include "clients/c/connectn_client.h"
#include "protocol/message.h"

/* A zeroed game is ready for cn_game_sit(). */
struct cn_game {
    struct cn_rules rules; /* Without the opening. */
    uint32_t player;
    uint64_t seq;
    enum cn_phase phase;
    struct cn_board *board;
    bool is_out[CN_SEATS_MAX + 1]; /* By player. */
    uint64_t turn_seq;             /* Of the event that began our turn, or 0 if it is not ours. */
    uint32_t time_left_ms;
};

/* Both forget the room that was mirrored before. */
void cn_game_sit(struct cn_game *game, const struct cn_rules *rules, uint32_t player);
void cn_game_finish(struct cn_game *game);

/* Follows a line that has a `seq`. Returns false if that cannot follow what came before. */
bool cn_game_follow(struct cn_game *game, const struct cn_message *message);

/* Asks the bot for its move. Returns a legal column or CN_RESIGN. */
int64_t cn_game_ask(const struct cn_game *game, const struct cn_bot *bot);

enum cn_verdict cn_game_verdict(const struct cn_game *game, uint32_t winner);
#endif
