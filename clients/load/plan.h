/* What load to make, and where to send it. */
#ifndef CN_CLIENTS_LOAD_PLAN_H
#define CN_CLIENTS_LOAD_PLAN_H
#include <argp.h>
#include <stdint.h>

constexpr int CN_PLAN_NAMES_MAX = 32;
constexpr int CN_EXIT_USAGE = 2;

struct cn_plan_names {
    const char *names[CN_PLAN_NAMES_MAX];
    size_t count;
};

struct cn_plan {
    struct cn_plan_names hosts, ports; /* Each port of each host is a node. */
    char *password;                    /* Null for none. The caller frees it. */
    const char *room_prefix;           /* A room's name is this and its number. */
    uint32_t rooms, spectators;
    uint32_t burst; /* Moves in a turn. More than 1 takes open rooms, which outlive the run. */
    double pace;    /* Turns a second in each room, or 0 for flat out. */
    double warmup_s, seconds;
    bool websocket;
    bool spin;
};

/* A child parser, whose input is the plan. It sets every field. */
extern const struct argp cn_plan_argp;

/* These read the argument of a flag, or exit with a message that names it. */
double cn_plan_number(struct argp_state *state, const char *flag, const char *text, double min,
                      double max);
uint32_t cn_plan_count(struct argp_state *state, const char *flag, const char *text, uint32_t min,
                       uint32_t max);
#endif
