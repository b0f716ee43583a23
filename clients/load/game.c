#include "clients/load/game.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/room/rules.h"

static struct cn_member *member_of(const struct cn_load *load, uint32_t room, uint32_t index)
{
    return &load->members[(size_t)index * load->plan->rooms + room];
}

static struct cn_sent_move *move_at(const struct cn_table *table, uint32_t ply)
{
    return &table->moves[ply & (table->capacity - 1)];
}

/* Scattered by a hash, so that no two rooms play alike and a misdirected move shows. */
static int pick_column(const struct cn_dialect *dialect, uint32_t room, uint32_t ply)
{
    uint64_t hash = ((uint64_t)room << 32 | ply) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return dialect->columns.first + (int)((hash >> 32) * (uint64_t)dialect->columns.count >> 32);
}

/* Makes space in the ring for a turn. It is left half empty, so the members are seldom polled. */
static void make_space(struct cn_load *load, uint32_t room)
{
    struct cn_table *table = &load->tables[room];
    uint32_t last_ply = table->sent + load->plan->burst;
    if (last_ply - table->seen_by_all <= table->capacity) return;

    table->seen_by_all = table->sent;
    for (uint32_t index = 0; index < load->members_per_room; index++)
        table->seen_by_all = CN_MIN(table->seen_by_all, member_of(load, room, index)->seen);

    struct cn_table old = *table;
    while (table->capacity < 2 * (last_ply - table->seen_by_all))
        table->capacity = CN_MAX(2 * table->capacity, 8U);
    if (table->capacity == old.capacity) return;
    table->moves = cn_alloc(table->capacity * sizeof *table->moves);
    for (uint32_t ply = table->seen_by_all + 1; ply <= table->sent; ply++)
        *move_at(table, ply) = *move_at(&old, ply);
    free(old.moves);
}

/* `place` is a turn's place in the rotation of all rooms. */
static uint64_t due_ns(const struct cn_load *load, uint64_t place)
{
    double turns_per_s = load->plan->pace * load->plan->rooms;
    return load->play_began_ns + (uint64_t)((double)place / turns_per_s * CN_NS_PER_S);
}

static void take_turn(struct cn_member *member)
{
    struct cn_load *load = member->load;
    const struct cn_plan *plan = load->plan;
    struct cn_table *table = &load->tables[member->room];

    uint64_t place = table->turns * plan->rooms + member->room;
    table->mover_waits = plan->pace > 0 && place >= load->turns_due;
    if (table->mover_waits) return;
    if (table->sent + plan->burst >= CN_MOVES_MAX) {
        load->met_move_limit = true;
        load->is_stopped = true;
        return;
    }

    /* Counting from when it was due charges a stall to every move that it held up. */
    uint64_t since_ns = plan->pace > 0 ? due_ns(load, place) : load->now_ns;
    make_space(load, member->room);
    for (uint32_t i = 0; i < plan->burst; i++) {
        uint32_t ply = ++table->sent;
        int col = pick_column(load->dialect, member->room, ply);
        *move_at(table, ply) = (struct cn_sent_move){since_ns, col, member->index};
        load->dialect->move(member, ply, col);
    }
    load->sent += plan->burst;
    table->turns++;
    table->mover = (table->mover + 1) % CN_PLAYERS;
}

struct cn_member *cn_game_begin(struct cn_load *load, uint32_t room)
{
    struct cn_member *first = member_of(load, room, 0);
    take_turn(first);
    return first;
}

uint64_t cn_game_next_due_ns(const struct cn_load *load)
{
    bool is_playing = load->phase == CN_LOAD_WARMING || load->phase == CN_LOAD_MEASURING;
    return is_playing && load->plan->pace > 0 ? due_ns(load, load->turns_due) : UINT64_MAX;
}

struct cn_member *cn_game_fall_due(struct cn_load *load)
{
    uint32_t room = load->turns_due++ % load->plan->rooms;
    struct cn_member *mover = member_of(load, room, load->tables[room].mover);
    if (!load->tables[room].mover_waits) return nullptr;
    take_turn(mover);
    return mover;
}

void cn_member_saw_move(struct cn_member *member, int64_t ply, int64_t col)
{
    struct cn_load *load = member->load;
    const struct cn_table *table = &load->tables[member->room];
    if (ply != member->seen + 1 || ply > table->sent) {
        cn_member_fail(member, "got move %" PRId64 " after move %u, of %u sent", ply, member->seen,
                       table->sent);
        return;
    }
    const struct cn_sent_move *move = move_at(table, ++member->seen);
    if (col != move->col) {
        cn_member_fail(member, "move %u came in column %" PRId64 ", but was played in column %d",
                       member->seen, col, move->col);
        return;
    }
    load->delivered++;
    if (member->index == move->mover) return;

    bool plays = cn_member_plays(member);
    struct cn_histogram *delays = plays ? &load->result.players : &load->result.spectators;
    cn_histogram_add(delays, load->now_ns - move->since_ns);
    if (plays && ply == table->sent && load->phase < CN_LOAD_DRAINING) take_turn(member);
}
