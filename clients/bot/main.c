/* connectn-bot: the built-in engine as a network client. */
#include <argp.h>
#include <connectn_client.h>
#include <connectn_engine.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "clients/flags.h"
#include "core/room/rules.h"
#include "protocol/text.h"
#include "protocol/words.h"

constexpr int THINK_MS_DEFAULT = 500;
constexpr int MOVES_EXPECTED = 20;

enum {
    OPTION_HOST = 256,
    OPTION_PORT,
    OPTION_TLS,
    OPTION_CA_FILE,
    OPTION_ROOM,
    OPTION_NAME,
    OPTION_RULES,
    OPTION_CLASSIC,
    OPTION_GAMES,
    OPTION_LEVEL,
    OPTION_THINK_MS,
    OPTION_SEED,
};

struct thinker {
    struct cn_engine *engine;
    enum cn_level level;
    uint32_t think_ms;
    uint64_t seed;
    int64_t deadline_ms;
};

const char *argp_program_version = "connectn-bot " CN_VERSION;

static volatile sig_atomic_t stop_signal;

static int64_t now_ms()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

static bool should_stop(void *context)
{
    const struct thinker *thinker = context;
    return stop_signal || now_ms() >= thinker->deadline_ms;
}

/* Half of the clock is always kept back, for the network and for a busy machine. */
static uint32_t affordable_ms(const struct cn_turn *turn)
{
    if (!turn->is_timed) return UINT32_MAX;
    uint32_t most_ms = turn->time_left_ms / 2;
    if (turn->is_per_move) return most_ms;
    return CN_MIN(most_ms, turn->time_left_ms / MOVES_EXPECTED + turn->increment_ms / 2);
}

static int64_t choose(const struct cn_turn *turn, void *context)
{
    struct thinker *thinker = context;
    uint32_t limit_ms = affordable_ms(turn);
    /* The budget counts positions, so a seed repeats its game unless the clock cuts in. */
    thinker->deadline_ms = now_ms() + limit_ms;
    struct cn_search search = {
        .level = thinker->level,
        .players = turn->players,
        .player_count = turn->player_count,
        .seed = thinker->seed++,
        .budget_ms = CN_MIN(thinker->think_ms, limit_ms),
        .should_stop = should_stop,
        .context = thinker,
    };
    int64_t col;
    return cn_engine_choose(thinker->engine, turn->board, &search, &col) ? col : CN_RESIGN;
}

static void report(const struct cn_outcome *outcome, void *)
{
    static const char *const verdicts[] = {"lost", "drawn", "won"};
    fputs(verdicts[outcome->verdict - CN_LOST], stdout);
    if (strcmp(outcome->reason, "win") != 0) printf(" (%s)", outcome->reason);
    printf(" as player %" PRIu32 " after %" PRIu32 " moves, in room %s, record %s\n",
           outcome->player, cn_board_count(outcome->board), outcome->room, outcome->record);
    fflush(stdout);
}

static enum cn_level read_level(const struct argp_state *state, const char *text)
{
    int level = cn_words_find(&cn_level_words, text);
    if (level < 0)
        argp_error(state, "--level must be easy, normal or hard, not %s", cn_text_quote(text).text);
    return level;
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    struct cn_bot *bot = state->input;
    struct thinker *thinker = bot->context;
    switch (key) {
    case OPTION_HOST: bot->host = text; break;
    case OPTION_PORT: bot->port = cn_flag_whole(state, "--port", text, 1, UINT16_MAX); break;
    case OPTION_TLS: bot->tls = true; break;
    case OPTION_CA_FILE: bot->ca_file = text; break;
    case OPTION_ROOM: bot->room = text; break;
    case OPTION_NAME: bot->name = text; break;
    case OPTION_RULES:
    case OPTION_CLASSIC:
        if (bot->rules) argp_error(state, "give the rules once, with --rules or --classic");
        bot->rules = key == OPTION_RULES ? text : "{\"rows\":6,\"cols\":7}";
        break;
    case OPTION_GAMES:
        bot->games = cn_flag_whole(state, "--games", text, 0, INT32_MAX);
        if (bot->games == 0) bot->games = CN_ENDLESS;
        break;
    case OPTION_LEVEL: thinker->level = read_level(state, text); break;
    case OPTION_THINK_MS:
        thinker->think_ms = cn_flag_whole(state, "--think-ms", text, 0, CN_WEEK_MS);
        break;
    case OPTION_SEED: thinker->seed = cn_flag_whole(state, "--seed", text, 0, INT64_MAX); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void parse_options(int argc, char **argv, struct cn_bot *bot)
{
    static const struct argp_option flags[] = {
        {.doc = "Where to play:", .group = 1},
        {"host", OPTION_HOST, "HOST", .doc = "The server (CONNECTN_HOST, or localhost)"},
        {"port", OPTION_PORT, "PORT", .doc = "Its port (CONNECTN_PORT, or 4004; 4005 with TLS)"},
        {"tls", OPTION_TLS, .doc = "Use TLS, and verify the certificate (CONNECTN_TLS)"},
        {"ca-file", OPTION_CA_FILE, "FILE",
         .doc = "Use TLS, and trust only these authorities (CONNECTN_CA_FILE)"},
        {"room", OPTION_ROOM, "ROOM", .doc = "Join or make it (CONNECTN_ROOM, or matchmaking)"},
        {"name", OPTION_NAME, "NAME", .doc = "What others see (CONNECTN_NAME)"},
        {.doc = "What to play:", .group = 2},
        {"rules", OPTION_RULES, "JSON", .doc = "The room's rules, such as '{\"n\":5,\"seats\":3}'"},
        {"classic", OPTION_CLASSIC, .doc = "The rules are 6 rows and 7 columns"},
        {"games", OPTION_GAMES, "COUNT", .doc = "How many games (1); 0 plays until stopped"},
        {.doc = "How to play:", .group = 3},
        {"level", OPTION_LEVEL, "LEVEL", .doc = "easy, normal (the default) or hard"},
        {"think-ms", OPTION_THINK_MS, "MS",
         .doc =
             "About the most time for a move (500), or less if the clock is short; 0 is instant"},
        {"seed", OPTION_SEED, "NUMBER", .doc = "Repeat the same choices (random)"},
        {},
    };
    static const struct argp argp = {
        .options = flags,
        .parser = take_option,
        .doc = "Plays ConnectN's built-in engine on a server, and prints a line for each game.\v"
               "CONNECTN_PASSWORD is the server's password, or if it needs none, the room's. Where "
               "both have one, the room's is CONNECTN_ROOM_PASSWORD.\n\n"
               "Example:  connectn-bot --room table --classic --level hard",
    };
    argp_err_exit_status = CN_PLAY_BAD_SETTINGS;
    argp_parse(&argp, argc, argv, 0, nullptr, bot);
}

static void note_signal(int number)
{
    stop_signal = number;
}

int main(int argc, char **argv)
{
    struct thinker thinker = {.level = CN_LEVEL_NORMAL, .think_ms = THINK_MS_DEFAULT};
    if (getentropy(&thinker.seed, sizeof thinker.seed) != 0)
        err(EXIT_FAILURE, "cannot get a random seed");
    struct cn_bot bot = {
        .on_turn = choose, .on_end = report, .context = &thinker, .stop = &stop_signal};
    parse_options(argc, argv, &bot);

    /* Leaving spares the others a wait for the grace. A second signal ends the bot at once. */
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);

    thinker.engine = cn_must(cn_engine_create());
    enum cn_play_status status = cn_play(&bot);
    cn_engine_destroy(thinker.engine);
    if (status == CN_PLAY_STOPPED) raise(stop_signal);
    return status;
}
