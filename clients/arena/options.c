#include "clients/arena/options.h"

#include <argp.h>
#include <math.h>
#include <stdlib.h>
#include <uv.h>

#include "clients/flags.h"
#include "core/room/event.h"
#include "protocol/text.h"

constexpr int GAMES_DEFAULT = 100;
constexpr int SPRT_GAMES_DEFAULT = 20'000;
constexpr int GAMES_MAX = 1'000'000;
constexpr int CONCURRENCY_MAX = 128; /* Five descriptors each, within the usual limit of 1024. */
constexpr int OPENING_MOVES_DEFAULT = 4;
constexpr int JOIN_TIMEOUT_MS_DEFAULT = 10'000;
constexpr int MOVE_MS_DEFAULT = 5000;
constexpr int GRACE_MS_DEFAULT = 100;
constexpr int ENDLESS_MOVES_DEFAULT = 1000;
constexpr int ELO_MAX = 1000;

enum { BOT = 256, GAMES, CONCURRENCY, RULES, OPENING_MOVES, SEED, JOIN_TIMEOUT, SPRT, JSON };

static const struct argp_option flags[] = {
    {"bot", BOT, "NAME=COMMAND", .doc = "Enter a bot, which the shell command starts. Repeat it"},
    {"games", GAMES, "G", .doc = "Games for each two bots (100; with --sprt, at most 20000)"},
    {"concurrency", CONCURRENCY, "N", .doc = "Games at a time (one for each core)"},
    {"rules", RULES, "JSON", .doc = "The rooms' rules (7 columns, 6 rows, 5 seconds a move)"},
    {"opening-moves", OPENING_MOVES, "N",
     .doc = "Random moves that begin each game (4; none if the rules have an opening)"},
    {"seed", SEED, "N", .doc = "Draw the same openings as an earlier run (random)"},
    {"join-timeout", JOIN_TIMEOUT, "SECONDS", .doc = "How long a bot may take to join (10)"},
    {"sprt", SPRT, "ELO0,ELO1", OPTION_ARG_OPTIONAL,
     .doc = "Stop once it is clear whether the first of two bots is stronger by ELO1, or by only "
            "ELO0 (0,20)"},
    {"json", JSON, "FILE", .doc = "Write the standings and every game to FILE"},
    {},
};

static const char help[] =
    "Plays a round robin between bots, on a server of its own, and rates them.\v"
    "A bot is started once for each game. It connects to $CONNECTN_HOST at $CONNECTN_PORT, joins "
    "the room $CONNECTN_ROOM, and plays. If it crashes, hangs or never joins, it loses that game. "
    "Ctrl-C keeps the results so far.\n\n"
    "Example:\n"
    "  connectn-arena --bot mine='python3 bot.py' \\\n"
    "    --bot easy='connectn-bot --level easy' \\\n"
    "    --rules '{\"clock\":{\"per_move\":0.5}}' --games 200";

static uint32_t read_timeout_ms(struct argp_state *state, const char *text)
{
    char *end;
    double ms = strtod(text, &end) * 1000;
    if (*end || !(ms >= 1 && ms <= CN_WEEK_MS))
        argp_error(state, "--join-timeout takes seconds, from 0.001 to a week, not %s",
                   cn_text_quote(text).text);
    return (uint32_t)lround(ms);
}

static struct cn_sprt read_sprt(struct argp_state *state, const char *text)
{
    char *comma, *end = nullptr;
    struct cn_sprt sprt = {.elo0 = strtod(text, &comma)};
    if (comma > text && *comma == ',' && comma[1]) sprt.elo1 = strtod(comma + 1, &end);
    if (!end || *end || !(-ELO_MAX <= sprt.elo0 && sprt.elo0 < sprt.elo1 && sprt.elo1 <= ELO_MAX))
        argp_error(state, "--sprt takes two rising numbers within +-%d, as in --sprt=0,20, not %s",
                   ELO_MAX, cn_text_quote(text).text);
    return sprt;
}

static void add_bot(struct argp_state *state, struct cn_arena_options *options, char *text)
{
    char *command = text;
    const char *name = strsep(&command, "=");
    struct cn_excerpt quoted = cn_text_quote(name);
    ssize_t length = cn_text_length(name);
    if (!command || command[strspn(command, " \t")] == '\0')
        argp_error(state, "--bot %s has no command: write --bot NAME=COMMAND", quoted.text);
    if (length < 1 || length > CN_NAME_CHARACTERS_MAX)
        argp_error(state, "a bot's name has 1 to %d characters, and no control characters: not %s",
                   CN_NAME_CHARACTERS_MAX, quoted.text);
    for (uint32_t i = 0; i < options->bot_count; i++)
        if (strcmp(options->bots[i].name, name) == 0)
            argp_error(state, "two bots are named %s: rename one", quoted.text);
    if (options->bot_count == CN_BOTS_MAX) argp_error(state, "give at most %d bots", CN_BOTS_MAX);
    options->bots[options->bot_count++] = (struct cn_entry){name, command};
}

static bool gives(const struct cn_asked_rules *asked, enum cn_rule rule)
{
    return asked->given & 1U << rule;
}

/* The protocol's defaults suit people. Here every game must end, and soon after a bot has died. */
static void fill_in_rules(struct cn_asked_rules *asked)
{
    struct cn_rules *rules = &asked->rules;
    if (!gives(asked, CN_RULE_N) && !rules->rows && !rules->cols) {
        rules->rows = 6;
        rules->cols = 7;
    }
    if (!gives(asked, CN_RULE_MAX_MOVES) && !(rules->rows && rules->cols))
        rules->max_moves = CN_MIN(CN_MAX(ENDLESS_MOVES_DEFAULT, 10 * rules->n), CN_MOVES_MAX);
    if (!gives(asked, CN_RULE_CLOCK))
        rules->clock = (struct cn_clock){.initial_ms = MOVE_MS_DEFAULT, .per_move = true};
    if (!gives(asked, CN_RULE_GRACE)) rules->grace_ms = GRACE_MS_DEFAULT;
}

static void read_rules(struct argp_state *state, struct cn_asked_rules *asked, const char *text)
{
    cn_asked_rules_finish(asked);
    *asked = (struct cn_asked_rules){};
    cJSON *tree;
    struct cn_refusal refusal;
    bool is_json = cn_json_parse((struct cn_span){text, strlen(text)}, &tree, &refusal);
    bool is_read = is_json && cn_rules_read(tree, asked, &refusal);
    cJSON_Delete(tree);
    if (!is_json)
        argp_error(state, "--rules takes JSON, as in --rules '{\"n\":5}', not %s",
                   cn_text_quote(text).text);
    if (!is_read) argp_error(state, "--rules: %s", refusal.message);
    if (asked->rules.mode != CN_MODE_MATCH || asked->rules.seats != 2)
        argp_error(state,
                   "--rules: the arena plays matches of two seats: leave out mode and seats");

    fill_in_rules(asked);
    enum cn_error error = cn_rules_check(&asked->rules);
    if (error) argp_error(state, "--rules: %s", cn_error_message(error));
}

static void conclude(struct argp_state *state, struct cn_arena_options *options)
{
    if (options->bot_count < 2) argp_error(state, "give at least two bots: --bot NAME=COMMAND");
    if (options->has_sprt && options->bot_count != 2)
        argp_error(state, "--sprt compares two bots, not %u", options->bot_count);
    if (options->games == 0)
        options->games = options->has_sprt ? SPRT_GAMES_DEFAULT : GAMES_DEFAULT;
    if (options->opening_moves == UINT32_MAX)
        options->opening_moves =
            gives(&options->asked, CN_RULE_OPENING) ? 0 : OPENING_MOVES_DEFAULT;
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    struct cn_arena_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT: read_rules(state, &options->asked, "{}"); break;
    case BOT: add_bot(state, options, text); break;
    case GAMES: options->games = cn_flag_whole(state, "--games", text, 1, GAMES_MAX); break;
    case CONCURRENCY:
        options->concurrency = cn_flag_whole(state, "--concurrency", text, 1, CONCURRENCY_MAX);
        break;
    case RULES: read_rules(state, &options->asked, text); break;
    case OPENING_MOVES:
        options->opening_moves = cn_flag_whole(state, "--opening-moves", text, 0, CN_OPENING_MAX);
        break;
    case SEED: options->seed = cn_flag_whole(state, "--seed", text, 0, UINT32_MAX); break;
    case JOIN_TIMEOUT: options->join_timeout_ms = read_timeout_ms(state, text); break;
    case SPRT:
        options->has_sprt = true;
        options->sprt = read_sprt(state, text ? text : "0,20");
        break;
    case JSON: options->json_path = text; break;
    case ARGP_KEY_ARG:
        argp_error(state,
                   "%s belongs to no flag: quote a command, as in --bot a='python3 bot.py', and "
                   "join bounds to their flag, as in --sprt=0,20",
                   cn_text_quote(text).text);
        break;
    case ARGP_KEY_END: conclude(state, options); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void cn_arena_options_parse(struct cn_arena_options *options, int argc, char **argv)
{
    *options = (struct cn_arena_options){
        .concurrency = CN_MIN(uv_available_parallelism(), CONCURRENCY_MAX),
        .opening_moves = UINT32_MAX, /* Until the rules are known. */
        .seed = (uint32_t)uv_hrtime(),
        .join_timeout_ms = JOIN_TIMEOUT_MS_DEFAULT,
    };
    argp_err_exit_status = CN_EXIT_USAGE;
    argp_parse(&(struct argp){flags, take_option, .doc = help}, argc, argv, 0, nullptr, options);
}

void cn_arena_options_finish(struct cn_arena_options *options)
{
    cn_asked_rules_finish(&options->asked);
}
