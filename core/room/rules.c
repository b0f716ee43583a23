#include "core/room/rules.h"

#include "core/base/memory.h"

const struct cn_rules cn_default_rules = {
    .n = 4,
    .diagonals = true,
    .mode = CN_MODE_MATCH,
    .max_moves = CN_MOVES_MAX,
    .grace_ms = 120 * 1000,
    .seats = 2,
};

const struct cn_clock cn_matchmade_clock = {.initial_ms = 120 * 1000, .per_move = true};

struct cn_board *cn_rules_board(const struct cn_rules *rules, uint64_t seed)
{
    struct cn_shape shape = {rules->n, rules->rows, rules->cols, rules->diagonals};
    return cn_must(cn_board_create_shaped(&shape, seed));
}

static enum cn_error play_opening(const struct cn_rules *rules, struct cn_board *board)
{
    for (uint32_t i = 0; i < rules->opening_count; i++) {
        enum cn_result result = cn_board_insert(board, rules->opening[i], i % rules->seats + 1);
        if (result == CN_NO_MEMORY) cn_out_of_memory();
        if (result < 0) return CN_ERR_OPENING_ILLEGAL;
        if (result == CN_WIN) return CN_ERR_OPENING_ENDS_GAME;
    }
    bool drawn = cn_board_is_full(board) || rules->opening_count >= rules->max_moves;
    return drawn ? CN_ERR_OPENING_ENDS_GAME : CN_OK;
}

enum cn_error cn_rules_check(const struct cn_rules *rules)
{
    if (rules->rows && rules->cols && rules->n > CN_MAX(rules->rows, rules->cols))
        return CN_ERR_N_TOO_LARGE;
    if (rules->opening_count == 0) return CN_OK;

    struct cn_board *board = cn_rules_board(rules, 0);
    enum cn_error error = play_opening(rules, board);
    cn_board_destroy(board);
    return error;
}

void cn_rules_pack(struct cn_buffer *out, const struct cn_rules *rules)
{
    cn_pack(out, rules->n);
    cn_pack(out, rules->rows);
    cn_pack(out, rules->cols);
    cn_pack(out, rules->diagonals);
    cn_pack(out, rules->mode);
    cn_pack(out, rules->max_moves);
    cn_pack(out, rules->grace_ms);
    cn_pack(out, rules->seats);
    cn_pack(out, rules->clock.initial_ms);
    cn_pack(out, rules->clock.increment_ms);
    cn_pack(out, rules->clock.per_move);
    cn_pack(out, rules->opening_count);
    for (uint32_t i = 0; i < rules->opening_count; i++) cn_pack_signed(out, rules->opening[i]);
}

void cn_rules_unpack(struct cn_unpacker *in, struct cn_rules *rules,
                     int64_t opening[CN_OPENING_MAX])
{
    rules->n = cn_unpack_u32(in, CN_SIDE_MAX);
    rules->rows = cn_unpack_u32(in, CN_SIDE_MAX);
    rules->cols = cn_unpack_u32(in, CN_SIDE_MAX);
    rules->diagonals = cn_unpack(in, true);
    rules->mode = cn_unpack(in, CN_MODE_OPEN);
    rules->max_moves = cn_unpack_u32(in, CN_MOVES_MAX);
    rules->grace_ms = cn_unpack_u32(in, CN_WEEK_MS);
    rules->seats = cn_unpack_u32(in, CN_SEATS_MAX);
    rules->clock.initial_ms = cn_unpack_u32(in, CN_WEEK_MS);
    rules->clock.increment_ms = cn_unpack_u32(in, CN_WEEK_MS);
    rules->clock.per_move = cn_unpack(in, true);
    rules->opening_count = cn_unpack_u32(in, CN_OPENING_MAX);
    for (uint32_t i = 0; i < rules->opening_count; i++) opening[i] = cn_unpack_signed(in);
    rules->opening = opening;
    if (rules->n == 0 || rules->max_moves == 0 || rules->seats < 2) in->failed = true;
}
