#include "server/lobby/bots.h"

#include <sodium.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "server/lobby/lobby.h"

constexpr int THINK_MS_MAX = 170; /* Leaves a move time to be committed and sent within 200 ms. */
/* Of what is left on a running clock, or a quarter of a move's time. */
constexpr int CLOCK_SHARE = 20;

struct bot_game {
    struct table *table; /* Null if it went during a search. */
    struct cn_mirror mirror;
    bool is_busy;
    uint32_t players[CN_SEATS_MAX];
    struct thought thought;
    struct command command;
};

bool bots_have_the_turn(const struct table *table)
{
    const struct cn_room *room = &table->room;
    if (!room->turn || room->closed || !cn_room_seat(room, room->turn)->holder.bot) return false;
    /* The node of the first player who is here. With none, any may, and one move lands. */
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const struct cn_seat *seat = &room->seats[i];
        if (cn_seat_is_connected(seat)) return seat->holder.node == table->lobby->roster.self;
    }
    return true;
}

static void free_game(struct bot_game *game)
{
    cn_room_finish(&game->mirror.room);
    free(game);
}

void bots_dismiss(struct table *table)
{
    if (!table->bots) return;
    table->bots->table = nullptr;
    if (!table->bots->is_busy) free_game(table->bots);
}

static void run_move(struct command *command, const struct cn_referee *referee)
{
    struct bot_game *game = CN_CONTAINER_OF(command, struct bot_game, command);
    struct cn_move move = {game->thought.col, .has_after = true, .after = game->mirror.room.seq};
    /* Its seat is never freed, but a room that has closed takes no move. */
    command->error = referee->room->closed ? CN_ERR_GAME_OVER
                                           : cn_referee_insert(referee, game->players[0], &move,
                                                               &(struct cn_placement){});
}

static void finish_move(struct command *command)
{
    CN_CONTAINER_OF(command, struct bot_game, command)->is_busy = false;
    command->table->lobby->context->metrics.moves += command->error == CN_OK;
}

static void on_thought(struct thought *thought)
{
    struct bot_game *game = CN_CONTAINER_OF(thought, struct bot_game, thought);
    if (!game->table) {
        free_game(game);
        return;
    }
    if (!thought->has_move) cn_out_of_memory(); /* A running game always has a legal move. */
    context_update_time(game->table->lobby->context);
    game->command = (struct command){.run = run_move, .done = finish_move};
    table_submit(game->table, &game->command);
}

static uint32_t budget_ms(const struct table *table)
{
    const struct cn_room *room = &table->room;
    if (!room->clocks) return THINK_MS_MAX;
    uint32_t left_ms = cn_room_clock_ms(room, room->turn, table->lobby->context->now_ms);
    return CN_MIN(left_ms / (room->charter.rules.clock.per_move ? 4 : CLOCK_SHARE), THINK_MS_MAX);
}

void bots_review(struct table *table)
{
    if (table->bots && table->bots->is_busy) return;
    if (table->room.changed_seq > table->durable.seq || !bots_have_the_turn(table)) return;
    if (table_check_space(table) != CN_OK) {
        struct context *context = table->lobby->context;
        timer_set(&context->timers, &table->deadline, context->now_ms + TABLE_RETRY_MS);
        return;
    }
    if (!table->bots) table->bots = CN_NEW(struct bot_game, .table = table);

    struct bot_game *game = table->bots;
    cn_mirror_advance(&game->mirror, &table->log, table->durable.seq);
    const struct cn_room *room = &table->room;
    uint32_t count = 0, player = room->turn;
    do {
        game->players[count++] = player;
        player = cn_room_player_after(room, player);
    } while (player != room->turn);

    game->thought = (struct thought){
        .board = game->mirror.room.board,
        .search = {.level = cn_room_seat(room, room->turn)->holder.bot,
                   .players = game->players,
                   .player_count = count,
                   .seed = randombytes_random(),
                   .budget_ms = budget_ms(table)},
        .done = on_thought,
    };
    game->is_busy = true;
    table->lobby->thinker->think(table->lobby->thinker, &game->thought);
}
