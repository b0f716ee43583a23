/* The arena's command line. */
#ifndef CN_CLIENTS_ARENA_OPTIONS_H
#define CN_CLIENTS_ARENA_OPTIONS_H
#include "clients/arena/rating.h"
#include "protocol/rules.h"

constexpr int CN_BOTS_MAX = 100;
constexpr int CN_EXIT_USAGE = 2;

struct cn_entry {
    const char *name, *command;
};

/* Its text points into argv. */
struct cn_arena_options {
    struct cn_entry bots[CN_BOTS_MAX];
    uint32_t bot_count;
    uint32_t games; /* For each two bots. */
    uint32_t concurrency;
    struct cn_asked_rules asked; /* With the arena's defaults filled in. */
    uint32_t opening_moves;
    uint32_t seed;
    uint32_t join_timeout_ms;
    bool has_sprt;
    struct cn_sprt sprt;
    const char *json_path; /* Or null. */
};

/* Exits on --help, --version or a mistake. It may change the strings of `argv`. */
void cn_arena_options_parse(struct cn_arena_options *options, int argc, char **argv);
void cn_arena_options_finish(struct cn_arena_options *options);
#endif
