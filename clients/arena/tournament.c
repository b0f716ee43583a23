#include "clients/arena/tournament.h"

#include <stdlib.h>

constexpr int REPLAYS_MAX = 2;

static uint64_t pairing_count(const struct cn_arena_options *options)
{
    return options->bot_count * (options->bot_count - 1) / 2;
}

void cn_tournament_init(struct cn_tournament *tournament, const struct cn_arena_options *options)
{
    *tournament = (struct cn_tournament){
        .options = options,
        .standings = cn_alloc(options->bot_count * sizeof *tournament->standings),
        .planned = pairing_count(options) * options->games,
        .dice = cn_dice_from_seed(options->seed),
    };
    for (uint32_t bot = 0; bot < options->bot_count; bot++) tournament->standings[bot].bot = bot;
}

void cn_tournament_finish(struct cn_tournament *tournament)
{
    for (uint64_t i = 0; i < tournament->dealt; i++) {
        cn_buffer_finish(&tournament->games[i]->moves);
        free(tournament->games[i]->loser_stderr);
        free(tournament->games[i]);
    }
    free(tournament->games);
    free(tournament->standings);
}

static void begin_pair(struct cn_tournament *tournament, struct cn_game *game, uint64_t pairing)
{
    uint32_t later = 1;
    for (; pairing >= later; later++) pairing -= later;
    /* Alternating shares out the first moves of games that get no partner. */
    uint32_t earlier_seat = (later + pairing + 1) % 2;
    game->bots[earlier_seat] = (uint32_t)pairing;
    game->bots[!earlier_seat] = later;

    const struct cn_arena_options *options = tournament->options;
    int64_t opening[CN_OPENING_MAX];
    game->opening_count =
        cn_opening_draw(&options->asked.rules, options->opening_moves, &tournament->dice, opening);
    cn_buffer_add(&game->moves, opening, game->opening_count * sizeof *opening);
}

static void complete_pair(struct cn_game *game, struct cn_game *first)
{
    game->partner = first;
    first->partner = game;
    game->bots[0] = first->bots[1];
    game->bots[1] = first->bots[0];
    game->opening_count = first->opening_count;
    cn_buffer_add(&game->moves, first->moves.data, first->opening_count * sizeof(int64_t));
}

struct cn_game *cn_tournament_deal(struct cn_tournament *tournament)
{
    if (tournament->dealt == tournament->planned || tournament->verdict) return nullptr;
    uint64_t index = tournament->dealt++;
    bool is_list_full = (index & (index - 1)) == 0;
    if (is_list_full)
        tournament->games =
            cn_resize(tournament->games, (2 * index + 1) * sizeof(struct cn_game *));
    struct cn_game *game = tournament->games[index] = cn_alloc(sizeof *game);
    game->number = index + 1;

    uint64_t pairings = pairing_count(tournament->options);
    uint64_t paired_games = pairings * (tournament->options->games & ~1U);
    if (index >= paired_games)
        begin_pair(tournament, game, index - paired_games);
    else if (index % 2 == 0)
        begin_pair(tournament, game, index / 2 % pairings);
    else
        complete_pair(game, tournament->games[index - 1]);
    return game;
}

static int half_points(const struct cn_game *game, uint32_t bot)
{
    if (!game->winner) return 1;
    return cn_game_loser(game) == bot ? 0 : 2;
}

static void add_result(struct cn_score *score, int halves)
{
    score->losses += halves == 0;
    score->draws += halves == 1;
    score->wins += halves == 2;
}

static void credit(struct cn_tournament *tournament, const struct cn_game *game, int side)
{
    uint32_t bot = game->bots[side];
    struct cn_standing *standing = &tournament->standings[bot];
    int halves = half_points(game, bot);
    add_result(&standing->total, halves);
    add_result(&standing->against[game->bots[!side]], halves);
    if (halves == 0 && (game->forfeit || game->loser_stderr)) standing->mishaps[game->forfeit]++;

    if (!game->partner || !game->partner->is_scored) {
        standing->pairs.count[2 * halves] += 0.5;
        return;
    }
    int earlier_halves = half_points(game->partner, bot);
    standing->pairs.count[2 * earlier_halves] -= 0.5;
    standing->pairs.count[earlier_halves + halves]++;
    if (bot == 0) tournament->whole_pairs.count[earlier_halves + halves]++;
}

void cn_tournament_score(struct cn_tournament *tournament, struct cn_game *game)
{
    game->is_scored = true;
    tournament->scored++;
    credit(tournament, game, 0);
    credit(tournament, game, 1);
    if (!tournament->options->has_sprt || tournament->verdict) return;
    tournament->llr = cn_sprt_llr(&tournament->options->sprt, &tournament->whole_pairs);
    tournament->verdict = cn_sprt_verdict(tournament->llr);
}

bool cn_tournament_replay(struct cn_tournament *tournament, struct cn_game *game)
{
    if (game->replays == REPLAYS_MAX) return false;
    game->replays++;
    tournament->replays++;
    game->moves.size = game->opening_count * sizeof(int64_t);
    game->forfeit = CN_FORFEIT_NONE;
    return true;
}

bool cn_tournament_is_over(const struct cn_tournament *tournament)
{
    return tournament->scored == tournament->planned || tournament->verdict;
}

uint64_t cn_score_games(const struct cn_score *score)
{
    return score->wins + score->draws + score->losses;
}

double cn_score_share(const struct cn_score *score)
{
    double games = (double)cn_score_games(score);
    return games > 0 ? ((double)score->wins + (double)score->draws / 2) / games : 0.5;
}

static int compare_standings(const void *left, const void *right)
{
    const struct cn_standing *a = *(const struct cn_standing *const *)left;
    const struct cn_standing *b = *(const struct cn_standing *const *)right;
    double lead = cn_score_share(&a->total) - cn_score_share(&b->total);
    if (lead == 0) return (int)a->bot - (int)b->bot;
    return lead > 0 ? -1 : 1;
}

void cn_tournament_rank(const struct cn_tournament *tournament,
                        const struct cn_standing *ranked[CN_BOTS_MAX])
{
    uint32_t count = tournament->options->bot_count;
    for (uint32_t bot = 0; bot < count; bot++) ranked[bot] = &tournament->standings[bot];
    qsort(ranked, count, sizeof(struct cn_standing *), compare_standings);
}
