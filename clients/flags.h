/* What the clients' command lines share. */
#ifndef CN_CLIENTS_FLAGS_H
#define CN_CLIENTS_FLAGS_H
#include <argp.h>
#include <stdint.h>

/* The value of `flag`. Exits with a usage error unless it is a whole number within the bounds. */
int64_t cn_flag_whole(const struct argp_state *state, const char *flag, const char *text,
                      int64_t min, int64_t max);
#endif
