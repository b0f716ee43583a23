/* Alpha-beta with iterative deepening. With more than two sides the mover assumes that the others
 * are all against it, except that each still blocks a win of the side after it. */
#include "core/engine/lookahead.h"
#include "core/engine/bits.h"
#include <stdlib.h>
#include <string.h>

constexpr int WIN = 30'000;     /* Less the moves that it takes. */
constexpr int DECIDED = 29'000; /* Scores beyond this are wins and losses. */
constexpr int PLY_MAX = 96;
constexpr int FULL_DEPTH_MOVES = 3; /* Later moves get a shallower search first. */
constexpr int LAST_PLY_MOVES = 6;
constexpr int WORK_PER_MOVE = 60;
constexpr int WORK_PER_LINE = 2;
constexpr int WORK_PER_SLOT = 2048;

enum bound { AT_LEAST = 1, AT_MOST = 2, EXACT = AT_LEAST | AT_MOST };

struct lookahead {
    struct cn_view *view;
    const struct cn_style *style;
    struct cn_effort *effort;
    struct cn_lookahead_slot *slots;
    int table_bits;
    uint8_t killers[PLY_MAX]; /* The move that last refuted a position at each ply. */
};

static int search(struct lookahead *look, int ply, int depth, int alpha, int beta);

static struct cn_lookahead_slot *slot_for(const struct lookahead *look, uint64_t hash)
{
    return &look->slots[hash >> (64 - look->table_bits)];
}

static uint64_t candidates(const struct cn_view *view)
{
    uint64_t near = view->now.open & view->now.near;
    return near ? near : view->now.open;
}

static void list_by_gain(const struct cn_view *view, uint64_t cols, int side,
                         struct cn_moves *moves)
{
    int gains[CN_CHOICES_MAX];
    for (moves->count = 0; cols; cols &= cols - 1) {
        int col = cn_lowest_index(cols), gain = cn_view_gain(view, col, side);
        int place = moves->count++;
        for (; place > 0 && gains[place - 1] < gain; place--) {
            gains[place] = gains[place - 1];
            moves->cols[place] = moves->cols[place - 1];
        }
        gains[place] = gain;
        moves->cols[place] = col;
    }
}

void cn_lookahead_list(const struct cn_view *view, struct cn_moves *moves)
{
    list_by_gain(view, view->is_whole ? view->now.open : candidates(view), 0, moves);
}

/* Makes a move and scores it. Scores and bounds are for the team of whoever moves at `ply`. */
static int try_move(struct lookahead *look, int col, int ply, int depth, int alpha, int beta)
{
    struct cn_view *view = look->view;
    if (!cn_effort_spend(look->effort, WORK_PER_MOVE + WORK_PER_LINE * view->lines_per_cell))
        return 0;
    int side = ply % view->sides;
    if (depth > 0) __builtin_prefetch(slot_for(look, cn_view_hash_after(view, col, side)));
    struct cn_view_undo undo;
    cn_view_play(view, col, side, &undo);
    bool same_team = side != 0 && side != view->sides - 1;
    int score = same_team ? search(look, ply + 1, depth, alpha, beta)
                          : -search(look, ply + 1, depth, -beta, -alpha);
    cn_view_undo(view, col, &undo);
    return score;
}

/* After the first move, asks cheaply whether a move is any better before asking by how much. */
static int try_in_turn(struct lookahead *look, int col, int turn, int ply, int depth, int alpha,
                       int beta)
{
    if (turn > 0 && depth > 1) {
        int cut = depth >= 4 && turn >= FULL_DEPTH_MOVES ? 2 : 0;
        int score = try_move(look, col, ply, depth - 1 - cut, alpha, alpha + 1);
        if (score <= alpha || (!cut && score >= beta)) return score;
    }
    return try_move(look, col, ply, depth - 1, alpha, beta);
}

static int search_moves(struct lookahead *look, int ply, int depth, int alpha, int beta)
{
    struct cn_view *view = look->view;
    struct cn_lookahead_slot *slot = slot_for(look, view->now.hash);
    uint64_t cols = candidates(view);
    int hunch = look->killers[ply];
    /* A position always comes at the same ply, so the distance to a win needs no correcting. */
    if (slot->bound && slot->check == (uint32_t)view->now.hash) {
        if (slot->depth >= depth && ((slot->bound & AT_LEAST && slot->score >= beta) ||
                                     (slot->bound & AT_MOST && slot->score <= alpha))) {
            return slot->score;
        }
        hunch = slot->col;
    }

    int best = -WIN, best_col = 0, turn = 0;
    if (cols >> hunch & 1) {
        best = try_in_turn(look, hunch, turn++, ply, depth, alpha, beta);
        best_col = hunch;
        cols ^= cn_bit(hunch);
    }
    struct cn_moves moves = {.count = 0};
    if (best < beta) list_by_gain(view, cols, ply % view->sides, &moves);
    look->effort->spent += (uint64_t)moves.count * WORK_PER_LINE * view->lines_per_cell;
    for (int i = 0; i < moves.count && best < beta; i++) {
        if (depth == 1 && i >= LAST_PLY_MOVES && best > -DECIDED) break;
        int score =
            try_in_turn(look, moves.cols[i], turn++, ply, depth, best > alpha ? best : alpha, beta);
        if (score > best) {
            best = score;
            best_col = moves.cols[i];
        }
    }
    if (cn_effort_is_over(look->effort)) return 0;

    if (best >= beta) look->killers[ply] = best_col;
    *slot = (struct cn_lookahead_slot){
        .check = (uint32_t)view->now.hash,
        .score = (int16_t)best,
        .depth = depth,
        .col = best_col,
        .bound = (best > alpha ? AT_LEAST : 0) | (best < beta ? AT_MOST : 0),
    };
    return best;
}

static int search(struct lookahead *look, int ply, int depth, int alpha, int beta)
{
    const struct cn_view *view = look->view;
    int side = ply % view->sides, next = side + 1 == view->sides ? 0 : side + 1;
    if (view->now.wins[side]) return WIN - ply;
    if (!view->now.open && view->is_whole) return 0;

    uint64_t blocks = view->now.wins[next];
    bool follows = look->style->follows_threats;
    if (blocks && ply < PLY_MAX && (depth > 0 || follows)) {
        return try_move(look, cn_lowest_index(blocks), ply, follows ? depth : depth - 1, alpha,
                        beta);
    }
    if (depth > 0 && ply < PLY_MAX && view->now.open)
        return search_moves(look, ply, depth, alpha, beta);

    int score = view->now.score / CN_VIEW_FULL_WEIGHT;
    if (abs(score) >= DECIDED) score = score > 0 ? DECIDED - 1 : 1 - DECIDED;
    return side == 0 ? score : -score;
}

/* Searches every move to one depth, and returns the best score. An unfinished pass still counts,
 * as it began with the best move of the pass before. */
static int rank_once(struct lookahead *look, int depth, uint64_t chance, struct cn_moves *moves)
{
    int best = -WIN;
    for (int i = 0; i < moves->count; i++) {
        int col = moves->cols[i];
        int luck = (int)(cn_scramble(chance + col) % (uint64_t)(look->style->noise + 1));
        if (abs(best) >= DECIDED && i > 0) luck = 0;
        int score = try_in_turn(look, col, i > 0, 0, depth, best - luck, WIN);
        if (cn_effort_is_over(look->effort)) break;
        if (score <= best - luck) continue;
        /* Chance never reorders wins or losses, so the quickest win is taken. */
        if (abs(score) < DECIDED) score += luck;
        if (score > best) {
            best = score;
            cn_moves_promote(moves, i);
        }
    }
    return best;
}

void cn_lookahead_rank(struct cn_lookahead_table *table, struct cn_view *view,
                       const struct cn_style *style, uint64_t chance, struct cn_effort *effort,
                       struct cn_moves *moves)
{
    struct lookahead look = {.view = view, .style = style, .effort = effort, .slots = table->slots};
    int bits_max =
        2 * style->depth < CN_LOOKAHEAD_TABLE_BITS ? 2 * style->depth : CN_LOOKAHEAD_TABLE_BITS;
    look.table_bits = cn_effort_table_bits(effort, WORK_PER_SLOT, bits_max);
    memset(look.slots, 0, sizeof *look.slots << look.table_bits);

    for (int depth = 1; depth <= style->depth && moves->count > 1; depth++) {
        int score = rank_once(&look, depth, chance, moves);
        if (cn_effort_is_over(effort) || (abs(score) >= DECIDED && WIN - abs(score) <= 2 * depth))
            break;
    }
}
