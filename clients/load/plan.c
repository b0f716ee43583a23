#include "clients/load/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int COUNT_MAX = 1'000'000;
constexpr int SECONDS_MAX = 7 * 24 * 3600;

enum {
    OPTION_HOST = 256,
    OPTION_PORT,
    OPTION_WEBSOCKET,
    OPTION_PASSWORD_FILE,
    OPTION_ROOMS,
    OPTION_SPECTATORS,
    OPTION_PACE,
    OPTION_SECONDS,
    OPTION_WARMUP,
    OPTION_SPIN,
};

static const struct argp_option flags[] = {
    {.doc = "The server:"},
    {"host", OPTION_HOST, "HOST", .doc = "Its name or address (localhost)"},
    {"port", OPTION_PORT, "PORT",
     .doc = "Its port (4004, or 4080 with --websocket). Repeat --host or --port to spread each "
            "room's members over several nodes"},
    {"websocket", OPTION_WEBSOCKET, .doc = "Play over WebSocket, on the HTTP port"},
    {"password-file", OPTION_PASSWORD_FILE, "FILE", .doc = "Its password is FILE's first line"},
    {.doc = "The load:"},
    {"rooms", OPTION_ROOMS, "N", .doc = "Games at once, with two players in each (50)"},
    {"spectators", OPTION_SPECTATORS, "N", .doc = "Spectators in each room (0)"},
    {"pace", OPTION_PACE, "N", .doc = "Moves a second in each room (as many as it can)"},
    {"seconds", OPTION_SECONDS, "S", .doc = "How long to measure (10)"},
    {"warmup", OPTION_WARMUP, "S", .doc = "How long to play before measuring (1)"},
    {"spin", OPTION_SPIN, .doc = "Never sleep: takes a whole core, and times more finely"},
    {},
};

double cn_plan_number(struct argp_state *state, const char *flag, const char *text, double min,
                      double max)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= min && number <= max))
        argp_error(state, "%s takes a number from %.10g to %.10g, not '%s'", flag, min, max, text);
    return number;
}

uint32_t cn_plan_count(struct argp_state *state, const char *flag, const char *text, uint32_t min,
                       uint32_t max)
{
    if (text[strspn(text, "0123456789")])
        argp_error(state, "%s takes a whole number in plain digits, not '%s'", flag, text);
    return (uint32_t)cn_plan_number(state, flag, text, min, max);
}

static void add_name(struct argp_state *state, struct cn_plan_names *list, const char *name)
{
    if (list->count == CN_PLAN_NAMES_MAX)
        argp_error(state, "give at most %d hosts and as many ports", CN_PLAN_NAMES_MAX);
    else
        list->names[list->count++] = name;
}

static void read_password(struct argp_state *state, const char *path, char **password)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        argp_failure(state, CN_EXIT_USAGE, errno, "cannot read %s", path);
        return;
    }
    size_t capacity = 0;
    bool has_line = getline(password, &capacity, file) > 0;
    fclose(file);
    if (has_line) (*password)[strcspn(*password, "\r\n")] = '\0';
    if (!has_line || !**password)
        argp_failure(state, CN_EXIT_USAGE, 0, "%s has no password on its first line", path);
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    struct cn_plan *plan = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        *plan = (struct cn_plan){
            .room_prefix = "r", .rooms = 50, .burst = 1, .warmup_s = 1, .seconds = 10};
        break;
    case OPTION_HOST: add_name(state, &plan->hosts, text); break;
    case OPTION_PORT:
        cn_plan_count(state, "--port", text, 1, UINT16_MAX);
        add_name(state, &plan->ports, text);
        break;
    case OPTION_WEBSOCKET: plan->websocket = true; break;
    case OPTION_PASSWORD_FILE: read_password(state, text, &plan->password); break;
    case OPTION_ROOMS: plan->rooms = cn_plan_count(state, "--rooms", text, 1, COUNT_MAX); break;
    case OPTION_SPECTATORS:
        plan->spectators = cn_plan_count(state, "--spectators", text, 0, COUNT_MAX);
        break;
    case OPTION_PACE: plan->pace = cn_plan_number(state, "--pace", text, 0.001, COUNT_MAX); break;
    case OPTION_SECONDS:
        plan->seconds = cn_plan_number(state, "--seconds", text, 0.01, SECONDS_MAX);
        break;
    case OPTION_WARMUP:
        plan->warmup_s = cn_plan_number(state, "--warmup", text, 0, SECONDS_MAX);
        break;
    case OPTION_SPIN: plan->spin = true; break;
    case ARGP_KEY_END:
        if (!plan->hosts.count) add_name(state, &plan->hosts, "localhost");
        if (!plan->ports.count) add_name(state, &plan->ports, plan->websocket ? "4080" : "4004");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp cn_plan_argp = {.options = flags, .parser = take_option};
