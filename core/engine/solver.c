/* A score is for the mover: 0 draws, a win counts the turns that the winner had left, that one
 * included, and a loss is the negative. The null-window search, the skipping of moves that lose at
 * once and the ordering by threats follow Pascal Pons's description of his solver. */
#include "core/engine/solver.h"
#include "core/engine/bitboard.h"
#include <stdlib.h>
#include <string.h>

constexpr int COLS_MAX = 32;
constexpr int SCORE_MAX = 32;
constexpr int WORK_PER_POSITION = 27;
constexpr int WORK_PER_MOVE = 27;
/* A table that stays in the cache saves more time than it loses. */
constexpr int WORK_PER_SLOT = 1280;

struct solver {
    struct cn_bitboard board;
    uint64_t from_top;      /* The top cell of each column, and every second one below it. */
    uint8_t centrality[64]; /* By cell, and greatest in the middle column. */
    uint64_t *slots;
    int table_bits;
    struct cn_effort *effort;
};

struct position {
    uint64_t mine, theirs;
    uint64_t filled; /* Also has the pieces of players who have left. */
    uint64_t my_threats, their_threats;
    int empty;
};

struct bounds {
    int low, high;
};

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int max(int a, int b)
{
    return a > b ? a : b;
}

/* A slot holds, from the low bit up: two bounds, the log of the work behind them, and the hash. Of
 * each pair of slots, the first keeps the costliest result and the second the newest. */
constexpr int BOUND_BITS = 7;
constexpr int WORK_BITS = 6;
constexpr int DATA_BITS = 2 * BOUND_BITS + WORK_BITS;

static uint64_t hash_of(uint64_t mine, uint64_t filled)
{
    uint64_t hash = (mine + filled + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t *slot_pair(const struct solver *solver, uint64_t hash)
{
    return &solver->slots[hash >> (64 - solver->table_bits) & ~UINT64_C(1)];
}

static bool slot_is_for(uint64_t slot, uint64_t hash)
{
    return (slot ^ hash << DATA_BITS) >> DATA_BITS == 0;
}

static int slot_field(uint64_t slot, int first, int bits)
{
    return (int)(slot >> first & (cn_bit(bits) - 1));
}

/* Bounds are kept as distances from the extremes, so that a zero slot says nothing. */
static struct bounds recall(const struct solver *solver, uint64_t hash)
{
    const uint64_t *pair = slot_pair(solver, hash);
    uint64_t slot = slot_is_for(pair[1], hash) ? pair[1] : 0;
    slot = slot_is_for(pair[0], hash) ? pair[0] : slot;
    return (struct bounds){slot_field(slot, 0, BOUND_BITS) - SCORE_MAX,
                           SCORE_MAX - slot_field(slot, BOUND_BITS, BOUND_BITS)};
}

static void remember(struct solver *solver, uint64_t hash, struct bounds bounds, uint64_t work)
{
    uint64_t *pair = slot_pair(solver, hash);
    int log_work = 63 - __builtin_clzll(work | 1);
    bool first =
        slot_is_for(pair[0], hash) || log_work >= slot_field(pair[0], 2 * BOUND_BITS, WORK_BITS);
    pair[!first] = hash << DATA_BITS | (uint64_t)log_work << 2 * BOUND_BITS |
                   (uint64_t)(SCORE_MAX - bounds.high) << BOUND_BITS |
                   (uint64_t)(SCORE_MAX + bounds.low);
}

static struct position after(const struct solver *solver, const struct position *at, uint64_t move)
{
    uint64_t filled = at->filled | move;
    return (struct position){
        .mine = at->theirs,
        .theirs = at->mine | move,
        .filled = filled,
        .my_threats = at->their_threats & ~filled,
        .their_threats = cn_bitboard_threats(&solver->board, at->mine | move) & ~filled,
        .empty = at->empty - 1,
    };
}

/* Whether `pieces` can make a run with one cell of each neighbouring pair of `shared`. */
static bool can_make_run(const struct cn_bitboard *board, uint64_t pieces, uint64_t shared)
{
    if (cn_bitboard_has_run(board, pieces)) return true;
    if (!shared || !cn_bitboard_has_run(board, pieces | shared)) return false;
    uint64_t one = cn_lowest_bit(shared), other = cn_lowest_bit(shared ^ one);
    shared ^= one | other;
    return can_make_run(board, pieces | one, shared) || can_make_run(board, pieces | other, shared);
}

/* The most that the mover can score if the other player just answers on top of each move, and so
 * claims every second cell. Claimed cells that can be played at once are shared out in pairs. These
 * are the claimeven, baseinverse and odd-threat rules of Victor Allis's thesis. */
static int follow_up_bound(const struct solver *solver, const struct position *at)
{
    const struct cn_bitboard *board = &solver->board;
    uint64_t claimed = solver->from_top;
    if (at->empty % 2) {
        /* A cell would be left over, unless a threat cuts an odd number off its column. */
        uint64_t odd_threats = at->their_threats & ~claimed;
        if (!odd_threats) return SCORE_MAX;
        claimed ^= cn_bitboard_column(board, cn_lowest_index(odd_threats) / board->stride);
    }
    uint64_t shared = cn_bitboard_landings(board, at->filled) & claimed;
    if (shared & at->their_threats) return SCORE_MAX;
    uint64_t ceilings = at->their_threats & claimed;
    uint64_t reached = cn_bitboard_up_to(board, ceilings) & ~at->filled;
    if (can_make_run(board, at->mine | (reached & ~claimed), shared)) return SCORE_MAX;

    if (ceilings) {
        return -(at->empty - cn_count_bits(reached)) / 2 - cn_count_bits(ceilings & reached);
    }
    return cn_bitboard_has_run(board, at->theirs | (reached & claimed & ~shared)) ? -1 : 0;
}

/* The moves that do not let the other player win at once. */
static uint64_t safe_moves(const struct solver *solver, const struct position *at)
{
    uint64_t moves = cn_bitboard_landings(&solver->board, at->filled);
    uint64_t blocks = moves & at->their_threats;
    if (blocks & (blocks - 1)) return 0;
    return (blocks ? blocks : moves) & ~(at->their_threats >> 1);
}

/* How likely a move is to be the best; never negative. `next` is the position that it makes. */
static int promise(const struct solver *solver, const struct position *at, uint64_t move,
                   const struct position *next)
{
    uint64_t my_rows = at->empty % 2 ? solver->from_top : ~solver->from_top;
    uint64_t threats = next->their_threats;
    int total = 2 * solver->centrality[cn_lowest_index(move)];
    if (!(move << 1 & at->my_threats & my_rows)) total += 50; /* It wastes no good threat. */

    uint64_t made = threats & ~at->my_threats & ~(at->their_threats << 1);
    if (made & (threats << 1 | threats >> 1)) total += 30;
    for (; made; made &= made - 1) {
        uint64_t threat = cn_lowest_bit(made);
        if (threat & (next->filled + solver->board.floor)) {
            total += 70;
        } else {
            total += threat & my_rows ? 60 : 25;
        }
    }
    return total;
}

/* Returns a lower bound above `guess`, or else an upper bound not above it. The mover must have no
 * win in one. Once the effort is over, the result means nothing. */
static int probe(struct solver *solver, const struct position *at, int guess)
{
    if (!cn_effort_spend(solver->effort, WORK_PER_POSITION)) return 0;
    uint64_t moves = safe_moves(solver, at);
    if (!moves) return -(at->empty / 2);
    if (at->empty <= 2) return 0;

    struct bounds known = {-((at->empty - 2) / 2), (at->empty - 1) / 2};
    if (known.low > guess) return known.low;
    if (known.high <= guess) return known.high;
    if (moves == cn_lowest_bit(moves)) {
        struct position next = after(solver, at, moves);
        return -probe(solver, &next, -guess - 1);
    }

    uint64_t hash = hash_of(at->mine, at->filled);
    struct bounds stored = recall(solver, hash);
    known.low = max(known.low, stored.low);
    known.high = min(known.high, stored.high);
    if (known.low > guess) return known.low;
    if (known.high <= guess) return known.high;

    struct position nexts[COLS_MAX];
    int ranks[COLS_MAX]; /* The promise of a move, above its index in `nexts`. */
    int count = 0;
    uint64_t spent_before = solver->effort->spent;
    for (; moves; moves &= moves - 1, count++) {
        uint64_t move = cn_lowest_bit(moves);
        __builtin_prefetch(slot_pair(solver, hash_of(at->theirs, at->filled | move)));
        solver->effort->spent += WORK_PER_MOVE;
        nexts[count] = after(solver, at, move);
        int assured = -follow_up_bound(solver, &nexts[count]);
        if (assured > guess) return assured;
        ranks[count] = promise(solver, at, move, &nexts[count]) * COLS_MAX + count;
    }
    for (int i = 0; i < count; i++) {
        int assured = -recall(solver, hash_of(nexts[i].mine, nexts[i].filled)).high;
        if (assured > guess) return assured;
    }

    int best = -SCORE_MAX;
    while (count && best <= guess) {
        int top = 0;
        for (int i = 1; i < count; i++) top = ranks[i] > ranks[top] ? i : top;
        best = max(best, -probe(solver, &nexts[ranks[top] % COLS_MAX], -guess - 1));
        ranks[top] = ranks[--count];
    }
    if (cn_effort_is_over(solver->effort)) return 0;
    *(best > guess ? &known.low : &known.high) = best;
    remember(solver, hash, known, solver->effort->spent - spent_before);
    return best;
}

bool cn_solver_fits(const struct cn_shape *shape, uint32_t player_count)
{
    return player_count == 2 && shape->n >= 2 && shape->n <= CN_BITBOARD_N_MAX && shape->rows &&
           shape->cols >= 2 && shape->cols <= COLS_MAX &&
           (shape->rows + UINT64_C(1)) * shape->cols <= 64;
}

static void lay_out(struct solver *solver, const struct cn_shape *shape)
{
    struct cn_bitboard *board = &solver->board;
    *board = (struct cn_bitboard){
        .n = (int)shape->n, .stride = (int)shape->rows + 1, .diagonals = shape->diagonals};
    for (int col = 0; col < (int)shape->cols; col++) {
        board->cells |= cn_bitboard_column(board, col);
        board->floor |= cn_bit(col * board->stride);
        int centrality = COLS_MAX - abs(2 * col + 1 - (int)shape->cols);
        memset(&solver->centrality[col * board->stride], centrality, shape->rows);
    }
    for (int row = board->stride - 2; row >= 0; row -= 2) solver->from_top |= board->floor << row;
}

static struct position read_position(const struct solver *solver, const struct cn_board *board)
{
    const uint32_t *players = solver->effort->search->players;
    struct position at = {};
    for (uint32_t ply = cn_board_count(board); ply > 0; ply--) {
        struct cn_piece piece = cn_board_piece(board, ply);
        uint64_t cell = cn_bit((int)piece.cell.col * solver->board.stride + (int)piece.cell.row);
        at.filled |= cell;
        if (piece.player == players[0]) at.mine |= cell;
        if (piece.player == players[1]) at.theirs |= cell;
    }
    at.my_threats = cn_bitboard_threats(&solver->board, at.mine) & ~at.filled;
    at.their_threats = cn_bitboard_threats(&solver->board, at.theirs) & ~at.filled;
    at.empty = cn_count_bits(solver->board.cells & ~at.filled);
    return at;
}

/* What is known at the root. The first of `moves` always scores `range.low` or more. */
struct root {
    struct position at;
    struct cn_moves *moves;
    struct bounds range;
    int highs[COLS_MAX]; /* The most that each column can score. */
};

/* Who wins matters most, so that is asked first. Then the range is halved, leaning to scores far
 * from a draw, which a shallow search settles. */
static int next_guess(struct bounds range)
{
    if (range.low <= 0 && range.high > 0) return 0;
    if (range.high == 0) return -1;
    int middle = range.low + (range.high - range.low) / 2;
    return middle < 0 ? min(middle, range.low / 2) : max(middle, range.high / 2);
}

/* Looks for a move that scores above `guess`, and narrows the range by the answer. */
static void test_guess(struct solver *solver, struct root *root, int guess)
{
    uint64_t landings = cn_bitboard_landings(&solver->board, root->at.filled);
    int high = root->range.low;
    for (int i = 0; i < root->moves->count; i++) {
        int col = root->moves->cols[i];
        if (root->highs[col] > guess) {
            uint64_t move = landings & cn_bitboard_column(&solver->board, col);
            struct position next = after(solver, &root->at, move);
            int score = -probe(solver, &next, -guess - 1);
            if (cn_effort_is_over(solver->effort)) return;
            if (score > guess) {
                root->range.low = score;
                cn_moves_promote(root->moves, i);
                return;
            }
            root->highs[col] = score;
        }
        high = max(high, root->highs[col]);
    }
    root->range.high = high;
}

/* Strikes out the moves from `first` on that cannot score above `score`, unless none can. */
static void keep_above(struct root *root, int first, int score)
{
    struct cn_moves *moves = root->moves;
    int kept = first;
    for (int i = first; i < moves->count; i++) {
        if (root->highs[moves->cols[i]] > score) moves->cols[kept++] = moves->cols[i];
    }
    if (kept) moves->count = kept;
}

void cn_solver_narrow(struct cn_solver_table *table, const struct cn_board *board,
                      struct cn_effort *effort, struct cn_moves *moves)
{
    struct solver solver = {.slots = table->slots, .effort = effort};
    lay_out(&solver, cn_board_shape(board));
    struct root root = {.at = read_position(&solver, board), .moves = moves};
    int empty = root.at.empty;
    solver.table_bits =
        cn_effort_table_bits(effort, WORK_PER_SLOT, min(empty, CN_SOLVER_TABLE_BITS));
    memset(solver.slots, 0, sizeof *solver.slots << solver.table_bits);

    root.range = (struct bounds){-(empty / 2), (empty - 1) / 2};
    uint64_t safe = safe_moves(&solver, &root.at);
    for (int i = 0; i < moves->count; i++) {
        bool is_safe = safe & cn_bitboard_column(&solver.board, moves->cols[i]);
        root.highs[moves->cols[i]] = is_safe ? root.range.high : root.range.low;
    }
    keep_above(&root, 0, root.range.low);

    while (moves->count > 1 && root.range.low < root.range.high && !cn_effort_is_over(effort)) {
        test_guess(&solver, &root, next_guess(root.range));
        keep_above(&root, 1, root.range.low);
    }
    /* Short of the exact score, a sure win is still enough, and a sure loss is still shunned. */
    if (root.range.low >= min(root.range.high, 1)) moves->count = 1;
    keep_above(&root, 0, -1);
}
