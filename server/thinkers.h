/* The pool of threads on which the built-in opponents think. */
#ifndef SERVER_THINKERS_H
#define SERVER_THINKERS_H
#include <uv.h>

#include "server/lobby/bots.h"

struct thinker *thinkers_create(uv_loop_t *loop);

/* Cuts every search short, and delivers its result. The loop must then run once more. */
void thinkers_destroy(struct thinker *thinker);
#endif
