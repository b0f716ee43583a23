/* The results for programs. docs/arena.md describes the fields. */
#ifndef CN_CLIENTS_ARENA_JSON_H
#define CN_CLIENTS_ARENA_JSON_H
#include "clients/arena/tournament.h"

/* Appends one JSON object, with a line for each standing and each game. */
void cn_results_write(struct cn_buffer *out, const struct cn_tournament *tournament,
                      double seconds);
#endif
