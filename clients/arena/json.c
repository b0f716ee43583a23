#include "clients/arena/json.h"

#include <math.h>

#include "clients/arena/report.h"
#include "protocol/json_write.h"

static const char *const forfeit_reasons[CN_FORFEIT_COUNT] = {
    [CN_FORFEIT_TIME] = "time",
    [CN_FORFEIT_ABANDON] = "abandon",
    [CN_FORFEIT_NO_SHOW] = "no_show",
    [CN_FORFEIT_CRASH] = "crash",
};

static void put_real(struct cn_buffer *out, const char *key, double number)
{
    cn_json_put_key(out, key);
    if (isfinite(number))
        cn_buffer_printf(out, "%.3f", number);
    else
        cn_buffer_add_text(out, "null");
}

static void put_score(struct cn_buffer *out, const struct cn_score *score)
{
    cn_json_put_whole(out, "wins", (int64_t)score->wins);
    cn_json_put_whole(out, "draws", (int64_t)score->draws);
    cn_json_put_whole(out, "losses", (int64_t)score->losses);
}

static void put_standing(struct cn_buffer *out, const struct cn_arena_options *options,
                         const struct cn_standing *standing)
{
    cn_json_put_raw(out, nullptr, "\n{");
    cn_json_put_text(out, "name", options->bots[standing->bot].name);
    put_score(out, &standing->total);
    uint64_t forfeits = 0;
    for (int how = CN_FORFEIT_NONE + 1; how < CN_FORFEIT_COUNT; how++)
        forfeits += standing->mishaps[how];
    cn_json_put_whole(out, "forfeits", (int64_t)forfeits);

    struct cn_rating rating = cn_rate(&standing->pairs);
    put_real(out, "elo", rating.elo);
    put_real(out, "elo_error", (rating.high - rating.low) / 2);
    put_real(out, "elo_low", rating.low);
    put_real(out, "elo_high", rating.high);

    cn_json_put_raw(out, "against", "[");
    for (uint32_t bot = 0; bot < options->bot_count; bot++) {
        if (bot == standing->bot) continue;
        cn_json_put_raw(out, nullptr, "{");
        cn_json_put_text(out, "name", options->bots[bot].name);
        put_score(out, &standing->against[bot]);
        cn_buffer_add_text(out, "}");
    }
    cn_buffer_add_text(out, "]}");
}

static void put_game(struct cn_buffer *out, const struct cn_entry *bots, const struct cn_game *game)
{
    cn_json_put_raw(out, nullptr, "\n{");
    cn_json_put_whole(out, "game", (int64_t)game->number);
    cn_json_put_raw(out, "players", "[");
    for (int side = 0; side < 2; side++)
        cn_json_put_text(out, nullptr, bots[game->bots[side]].name);
    cn_buffer_add_text(out, "]");
    if (game->winner)
        cn_json_put_text(out, "winner", bots[game->bots[game->winner - 1]].name);
    else
        cn_json_put_raw(out, "winner", "null");
    cn_json_put_word(out, "reason",
                     game->forfeit ? forfeit_reasons[game->forfeit]
                                   : cn_reason_words.list[game->reason]);
    cn_json_put_whole(out, "opening_moves", game->opening_count);
    cn_json_put_raw(out, "moves", "[");
    for (size_t i = 0; i < cn_game_move_count(game); i++)
        cn_json_put_whole(out, nullptr, cn_game_moves(game)[i]);
    cn_buffer_add_text(out, "]");

    if (game->forfeit == CN_FORFEIT_CRASH) {
        struct cn_buffer ending = {};
        cn_describe_exit(&ending, game->wait_status);
        cn_json_put_text(out, "exit", cn_buffer_text(&ending));
        cn_buffer_finish(&ending);
    }
    if (game->loser_stderr) cn_json_put_text(out, "stderr", game->loser_stderr);
    cn_buffer_add_text(out, "}");
}

static void put_sprt(struct cn_buffer *out, const struct cn_tournament *tournament)
{
    static const char *const verdicts[] = {
        [CN_UNDECIDED] = "undecided", [CN_ACCEPT_H0] = "H0", [CN_ACCEPT_H1] = "H1"};
    cn_json_put_raw(out, "sprt", "{");
    put_real(out, "elo0", tournament->options->sprt.elo0);
    put_real(out, "elo1", tournament->options->sprt.elo1);
    put_real(out, "llr", tournament->llr);
    put_real(out, "bound", CN_SPRT_BOUND);
    cn_json_put_word(out, "verdict", verdicts[tournament->verdict]);
    cn_buffer_add_text(out, "}");
}

void cn_results_write(struct cn_buffer *out, const struct cn_tournament *tournament, double seconds)
{
    const struct cn_arena_options *options = tournament->options;
    cn_buffer_add_text(out, "{");
    cn_json_put_flag(out, "complete", cn_tournament_is_over(tournament));
    cn_json_put_whole(out, "seed", options->seed);
    put_real(out, "seconds", seconds);
    cn_json_put_whole(out, "replays", (int64_t)tournament->replays);
    cn_rules_put(out, &options->asked.rules);
    if (options->has_sprt) put_sprt(out, tournament);

    const struct cn_standing *ranked[CN_BOTS_MAX];
    cn_tournament_rank(tournament, ranked);
    cn_json_put_raw(out, "standings", "[");
    for (uint32_t i = 0; i < options->bot_count; i++) put_standing(out, options, ranked[i]);
    cn_buffer_add_text(out, "\n]");

    cn_json_put_raw(out, "games", "[");
    for (uint64_t i = 0; i < tournament->dealt; i++)
        if (tournament->games[i]->is_scored) put_game(out, options->bots, tournament->games[i]);
    cn_buffer_add_text(out, "\n]}\n");
}
