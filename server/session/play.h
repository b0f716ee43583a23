/* What a member does in its room: moves, offers, chat, seating an opponent, and going. */
#ifndef SERVER_SESSION_PLAY_H
#define SERVER_SESSION_PLAY_H
#include "server/session/task.h"

void play_begin(struct task *task); /* Takes over the task. */

/* A connection is gone or going, so its seat is held or freed as the rules say. `member` is null
 * if it went before it could be told of the seat. */
void play_lose(struct table *table, uint32_t player, uint64_t ticket, struct member *member);
#endif
