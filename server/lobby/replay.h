/* Reads a record from its start, a piece at a time, as far as it had got when reading began. */
#ifndef SERVER_LOBBY_REPLAY_H
#define SERVER_LOBBY_REPLAY_H
#include "server/lobby/lobby.h"

enum replay_step {
    REPLAY_EVENT,
    REPLAY_WAIT, /* For the store. `wake` will be called, on a later turn of the loop. */
    REPLAY_END,  /* Perhaps early: see replay_error(). */
};

struct replay;

struct replay *replay_create(struct lobby *lobby, const char *record, void (*wake)(void *owner),
                             void *owner);
void replay_destroy(struct replay *replay); /* At any time. Accepts null. */

/* The event is valid until the next call. */
enum replay_step replay_next(struct replay *replay, struct cn_event *event,
                             struct cn_event_space *space);

const char *replay_room(const struct replay *replay); /* Its name, once an event has been read. */
enum cn_error replay_error(const struct replay *replay);
#endif
