/* The levels, and which search each position gets. */
#include "core/connectn_engine.h"
#include "core/engine/bits.h"
#include "core/engine/greedy.h"
#include "core/engine/lookahead.h"
#include "core/engine/solver.h"
#include "core/engine/tactics.h"
#include <stdlib.h>

/* Enough, whatever the budget, to see which moves hand over a win. */
constexpr uint64_t WORK_MIN = CN_WORK_PER_MS / 32;

struct cn_engine {
    struct cn_view view;
    struct cn_lookahead_table lookahead_table;
    struct cn_solver_table solver_table;
};

static const struct cn_style easy = {.depth = 1, .noise = 800};
static const struct cn_style normal = {.depth = 3, .noise = 40};
static const struct cn_style hard = {
    .depth = CN_LOOKAHEAD_DEPTH_MAX, .noise = 4, .follows_threats = true};

struct cn_engine *cn_engine_create()
{
    return malloc(sizeof(struct cn_engine));
}

void cn_engine_destroy(struct cn_engine *engine)
{
    free(engine);
}

static const struct cn_style *style_of(enum cn_level level)
{
    if (level == CN_LEVEL_HARD) return &hard;
    return level == CN_LEVEL_EASY ? &easy : &normal;
}

bool cn_engine_choose(struct cn_engine *engine, struct cn_board *board,
                      const struct cn_search *search, int64_t *col)
{
    if (search->player_count < 2 || cn_board_is_full(board)) return false;
    const struct cn_shape *shape = cn_board_shape(board);
    struct cn_effort effort = {.search = search, .poll_at = CN_WORK_PER_POLL};
    if (shape->n > 1 && cn_tactics_find_urgent(board, &effort, col)) return true;

    struct cn_foci foci;
    cn_foci_init(&foci, board, search);
    *col = foci.open;
    if (shape->n == 1) return true; /* Any move wins. */

    const struct cn_style *style = style_of(search->level);
    uint64_t chance = cn_scramble(cn_scramble(search->seed) + cn_board_count(board));
    if (shape->n > CN_VIEW_N_MAX) {
        *col = cn_greedy_choose(board, search->players, &foci, chance, style->noise);
        return true;
    }

    struct cn_view *view = &engine->view;
    struct cn_moves moves;
    cn_view_init(view, board, search, &foci);
    cn_lookahead_list(view, &moves);

    uint64_t budget = search->budget_ms * CN_WORK_PER_MS;
    if (budget < effort.spent + WORK_MIN) budget = effort.spent + WORK_MIN;
    if (style == &hard && search->budget_ms && cn_solver_fits(shape, search->player_count)) {
        /* The solver is quickest when it starts with the best move. */
        effort.limit = effort.spent + budget / 32;
        cn_lookahead_rank(&engine->lookahead_table, view, style, chance, &effort, &moves);
        effort.limit = budget / 5 * 4;
        cn_solver_narrow(&engine->solver_table, board, &effort, &moves);
    }
    effort.limit = budget;
    cn_lookahead_rank(&engine->lookahead_table, view, style, chance, &effort, &moves);
    *col = view->real_cols[moves.cols[0]];
    return true;
}
