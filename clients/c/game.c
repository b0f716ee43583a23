#include "clients/c/game.h"

#include <inttypes.h>

#include "clients/c/settings.h"

void cn_game_finish(struct cn_game *game)
{
    cn_board_destroy(game->board);
    *game = (struct cn_game){};
}

void cn_game_sit(struct cn_game *game, const struct cn_rules *rules, uint32_t player)
{
    cn_game_finish(game);
    *game = (struct cn_game){.rules = *rules, .player = player, .board = cn_rules_board(rules, 0)};
    game->rules.opening = nullptr;
    game->rules.opening_count = 0;
}

static void take_back_to(struct cn_board *board, uint32_t ply)
{
    while (cn_board_count(board) > ply) cn_board_undo(board);
}

static bool apply(struct cn_game *game, const struct cn_event *event)
{
    switch (event->kind) {
    case CN_EVENT_START:
        take_back_to(game->board, 0);
        memset(game->is_out, 0, sizeof game->is_out);
        game->phase = CN_PHASE_PLAYING;
        break;
    case CN_EVENT_MOVE:
        if (event->move.ply != cn_board_count(game->board) + 1) return false;
        if (cn_board_insert(game->board, event->move.col, event->player) < 0) return false;
        break;
    case CN_EVENT_UNDO: take_back_to(game->board, event->undo_ply); break;
    case CN_EVENT_END: game->phase = CN_PHASE_OVER; break;
    case CN_EVENT_PLAYER:
        if (event->player > game->rules.seats) return false;
        game->is_out[event->player] |= event->seat.status == CN_STATUS_OUT;
        if (!game->is_out[game->player]) return true;
        break;
    default: return true;
    }
    game->turn_seq = 0;
    return true;
}

bool cn_game_follow(struct cn_game *game, const struct cn_message *message)
{
    const struct cn_event *event = &message->event;
    bool is_synced = message->kind == CN_MESSAGE_SYNCED;
    if (is_synced && message->synced.ply != cn_board_count(game->board)) return false;
    if (message->kind == CN_MESSAGE_EVENT && !apply(game, event)) return false;
    game->seq = event->seq;

    if (event->next == game->player) {
        /* A turn that outlives a connection is still the same turn. */
        if (!is_synced || !game->turn_seq) game->turn_seq = event->seq;
        if (game->player <= event->clock_count)
            game->time_left_ms = event->clocks[game->player - 1];
    } else if (event->next || is_synced) {
        game->turn_seq = 0;
    }
    return true;
}

int64_t cn_game_ask(const struct cn_game *game, const struct cn_bot *bot)
{
    uint32_t players[CN_SEATS_MAX];
    struct cn_turn turn = {
        .board = game->board,
        .player = game->player,
        .players = players,
        .is_timed = game->rules.clock.initial_ms > 0,
        .is_per_move = game->rules.clock.per_move,
        .time_left_ms = game->time_left_ms,
        .increment_ms = game->rules.clock.increment_ms,
    };
    for (uint32_t i = 0; i < game->rules.seats; i++) {
        uint32_t player = (game->player - 1 + i) % game->rules.seats + 1;
        if (!game->is_out[player]) players[turn.player_count++] = player;
    }
    uint32_t ply = cn_board_count(game->board);
    int64_t col = bot->on_turn(&turn, bot->context);
    take_back_to(game->board, ply);
    if (col == CN_RESIGN) return col;

    enum cn_result result = col < -CN_WHOLE_MAX || col > CN_WHOLE_MAX
                                ? CN_BAD_COLUMN
                                : cn_board_peek(game->board, col, game->player, nullptr);
    if (result >= 0) return col;
    cn_tell(bot, "resigning: the bot chose column %" PRId64 " for move %" PRIu32 ", but %s", col,
            ply + 1, cn_result_text(result));
    return CN_RESIGN;
}

enum cn_verdict cn_game_verdict(const struct cn_game *game, uint32_t winner)
{
    if (winner == game->player) return CN_WON;
    return winner || game->is_out[game->player] ? CN_LOST : CN_DRAWN;
}
