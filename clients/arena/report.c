#include "clients/arena/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utf8proc.h>

constexpr int BAR_WIDTH = 20;
static const double redraw_seconds = 0.1;

static const char *const forfeit_phrases[CN_FORFEIT_COUNT] = {
    [CN_FORFEIT_NONE] = "resigned",         [CN_FORFEIT_TIME] = "ran out of time",
    [CN_FORFEIT_ABANDON] = "disconnected",  [CN_FORFEIT_NO_SHOW] = "did not join in time",
    [CN_FORFEIT_CRASH] = "exited too soon",
};

static const char *name_of(const struct cn_tournament *tournament, uint32_t bot)
{
    return tournament->options->bots[bot].name;
}

void cn_report_plan(const struct cn_tournament *tournament)
{
    const struct cn_arena_options *options = tournament->options;
    struct cn_buffer rules = {};
    cn_buffer_add_text(&rules, "{");
    cn_rules_put(&rules, &options->asked.rules);
    fprintf(stderr, "Bots: %u. Games: %s%" PRIu64 ", %u at a time. Seed: %u.\nRules: %s\n",
            options->bot_count, options->has_sprt ? "up to " : "", tournament->planned,
            options->concurrency, options->seed, strchr(cn_buffer_text(&rules), ':') + 1);
    cn_buffer_finish(&rules);
}

static void add_score(struct cn_buffer *out, const struct cn_score *score)
{
    cn_buffer_printf(out, "%" PRIu64 "-%" PRIu64 "-%" PRIu64, score->wins, score->draws,
                     score->losses);
}

void cn_report_progress(struct cn_progress *progress, const struct cn_tournament *tournament,
                        double seconds)
{
    double done = (double)tournament->scored / (double)tournament->planned;
    if (tournament->options->has_sprt)
        done = fmin(1, fmax(done, fabs(tournament->llr) / CN_SPRT_BOUND));
    uint64_t tenths = (uint64_t)(10 * done);
    bool is_terminal = isatty(STDERR_FILENO);
    bool is_fresh = progress->is_on_screen && seconds < progress->shown_at_seconds + redraw_seconds;
    if (is_terminal ? is_fresh : tenths <= progress->shown_tenths) return;
    *progress = (struct cn_progress){seconds, tenths, is_terminal};

    struct cn_buffer line = {};
    for (int i = 0; i < BAR_WIDTH; i++)
        cn_buffer_add_text(&line, i + 1 <= done * BAR_WIDTH ? "#" : ".");
    cn_buffer_printf(&line, "] %" PRIu64 "/%" PRIu64 "  ", tournament->scored, tournament->planned);
    if (tournament->options->bot_count == 2) {
        add_score(&line, &tournament->standings[0].total);
        cn_buffer_add_text(&line, "  ");
    }
    if (tournament->options->has_sprt)
        cn_buffer_printf(&line, "LLR %+.2f", tournament->llr);
    else if (done > 0)
        cn_buffer_printf(&line, "%.0f s left", seconds / done - seconds);
    fprintf(stderr, is_terminal ? "\r[%s\033[K" : "[%s\n", cn_buffer_text(&line));
    cn_buffer_finish(&line);
}

void cn_report_erase_progress(struct cn_progress *progress)
{
    if (progress->is_on_screen) fputs("\r\033[K", stderr);
    progress->is_on_screen = false;
}

void cn_describe_exit(struct cn_buffer *out, int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        cn_buffer_printf(out, "signal %d (%s)", WTERMSIG(wait_status),
                         strsignal(WTERMSIG(wait_status)));
    } else {
        cn_buffer_printf(out, "exit status %d", WEXITSTATUS(wait_status));
    }
}

void cn_report_mishap(struct cn_progress *progress, const struct cn_tournament *tournament,
                      const struct cn_game *game)
{
    if (!game->forfeit && !game->loser_stderr) return;
    uint32_t loser = cn_game_loser(game);
    if (tournament->standings[loser].mishaps[game->forfeit] > 1) return;

    struct cn_buffer out = {};
    cn_buffer_printf(&out, "Game %" PRIu64 ": %s %s", game->number, name_of(tournament, loser),
                     forfeit_phrases[game->forfeit]);
    if (game->forfeit == CN_FORFEIT_CRASH) {
        cn_buffer_add_text(&out, ", with ");
        cn_describe_exit(&out, game->wait_status);
    }
    cn_buffer_add_text(&out, game->loser_stderr ? ". Its stderr:\n" : ".\n");
    for (const char *line = game->loser_stderr; line && *line;) {
        int length = (int)strcspn(line, "\n");
        cn_buffer_printf(&out, "    %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    cn_report_erase_progress(progress);
    fputs(cn_buffer_text(&out), stderr);
    cn_buffer_finish(&out);
}

/* The columns that valid UTF-8 takes on a screen. */
static int width_of(const char *text)
{
    int width = 0;
    for (utf8proc_int32_t character; *text; width += utf8proc_charwidth(character))
        text += utf8proc_iterate((const uint8_t *)text, -1, &character);
    return width;
}

/* Prints rows that end in a newline, of cells that end in a tab, with the columns lined up: the
 * first on the left, and the others on the right. It empties `cells`. */
static void print_grid(struct cn_buffer *cells)
{
    int widths[CN_BOTS_MAX + 1] = {};
    char *end = cn_buffer_text(cells) + cells->size;
    for (char *tab = cells->data; (tab = strchr(tab, '\t'));) *tab++ = '\0';
    for (int is_printing = 0; is_printing <= 1; is_printing++) {
        for (const char *cell = cells->data; cell < end; cell++) {
            for (int column = 0; *cell != '\n'; column++, cell += strlen(cell) + 1) {
                widths[column] = CN_MAX(widths[column], width_of(cell));
                int gap = widths[column] - width_of(cell);
                if (is_printing)
                    printf("%*s%s%*s", column ? gap + 2 : 0, "", cell, column ? 0 : gap, "");
            }
            if (is_printing) putchar('\n');
        }
    }
    cn_buffer_finish(cells);
}

static void add_rating(struct cn_buffer *cells, struct cn_rating rating)
{
    cn_buffer_printf(cells, "%+ld\t", lround(rating.elo));
    if (isfinite(rating.low) && isfinite(rating.high)) {
        cn_buffer_printf(cells, "±%.0f\t%+ld to %+ld\t", (rating.high - rating.low) / 2,
                         lround(rating.low), lround(rating.high));
    } else if (isfinite(rating.low)) {
        cn_buffer_printf(cells, "±∞\t%+ld or more\t", lround(rating.low));
    } else if (isfinite(rating.high)) {
        cn_buffer_printf(cells, "±∞\t%+ld or less\t", lround(rating.high));
    } else {
        cn_buffer_add_text(cells, "±∞\tany\t");
    }
}

static void print_standings(const struct cn_tournament *tournament,
                            const struct cn_standing *const *ranked)
{
    struct cn_buffer cells = {};
    cn_buffer_add_text(&cells, "Bot\tElo\tError\t95% interval\tScore\tWins\tDraws\tLosses\t\n");
    for (uint32_t i = 0; i < tournament->options->bot_count; i++) {
        const struct cn_score *total = &ranked[i]->total;
        cn_buffer_printf(&cells, "%s\t", name_of(tournament, ranked[i]->bot));
        add_rating(&cells, cn_rate(&ranked[i]->pairs));
        cn_buffer_printf(&cells, "%.1f%%\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t\n",
                         100 * cn_score_share(total), total->wins, total->draws, total->losses);
    }
    print_grid(&cells);
}

static void print_cross_table(const struct cn_tournament *tournament,
                              const struct cn_standing *const *ranked)
{
    uint32_t count = tournament->options->bot_count;
    struct cn_buffer cells = {};
    cn_buffer_add_text(&cells, "Won-drawn-lost\t");
    for (uint32_t i = 0; i < count; i++)
        cn_buffer_printf(&cells, "%s\t", name_of(tournament, ranked[i]->bot));
    for (uint32_t row = 0; row < count; row++) {
        cn_buffer_printf(&cells, "\n%s\t", name_of(tournament, ranked[row]->bot));
        for (uint32_t column = 0; column < count; column++) {
            if (column != row) add_score(&cells, &ranked[row]->against[ranked[column]->bot]);
            cn_buffer_add_text(&cells, column == row ? "-\t" : "\t");
        }
    }
    cn_buffer_add_text(&cells, "\n");
    print_grid(&cells);
}

static void print_forfeits(const struct cn_tournament *tournament)
{
    for (uint32_t bot = 0; bot < tournament->options->bot_count; bot++) {
        const struct cn_standing *standing = &tournament->standings[bot];
        for (int how = CN_FORFEIT_NONE + 1; how < CN_FORFEIT_COUNT; how++) {
            if (standing->mishaps[how]) {
                printf("%s %s in %" PRIu64 " of %" PRIu64 " games.\n", name_of(tournament, bot),
                       forfeit_phrases[how], standing->mishaps[how],
                       cn_score_games(&standing->total));
            }
        }
    }
}

static void print_sprt(const struct cn_tournament *tournament)
{
    const struct cn_sprt *sprt = &tournament->options->sprt;
    const char *first = name_of(tournament, 0), *second = name_of(tournament, 1);
    printf("SPRT: LLR %+.2f, bounds ±%.2f. ", tournament->llr, CN_SPRT_BOUND);
    if (tournament->verdict == CN_ACCEPT_H1)
        printf("H1 accepted: %s leads %s by more than %g Elo.\n", first, second, sprt->elo0);
    else if (tournament->verdict == CN_ACCEPT_H0)
        printf("H0 accepted: %s does not lead %s by %g Elo.\n", first, second, sprt->elo1);
    else
        puts("Undecided: it needs more games.");
}

void cn_report_results(const struct cn_tournament *tournament, double seconds)
{
    const struct cn_standing *ranked[CN_BOTS_MAX];
    cn_tournament_rank(tournament, ranked);
    putchar('\n');
    print_standings(tournament, ranked);
    putchar('\n');
    print_cross_table(tournament, ranked);
    putchar('\n');
    print_forfeits(tournament);
    if (tournament->replays)
        printf("Games begun again, since time ran out while the server was held up: %" PRIu64 ".\n",
               tournament->replays);
    if (tournament->options->has_sprt) print_sprt(tournament);
    printf("Played %" PRIu64 " of %" PRIu64 " games in %.1f s (%.1f a second).\n",
           tournament->scored, tournament->planned, seconds, (double)tournament->scored / seconds);
}
