/* Joining: finding or making the room, admission to it, and what a joiner is told first. */
#ifndef SERVER_SESSION_JOIN_H
#define SERVER_SESSION_JOIN_H
#include "server/session/task.h"

/* Takes over a task that its session is waiting for. */
void join_begin(struct task *task);
#endif
