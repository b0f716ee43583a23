/* A session's input: lines are taken as they come, and kept while it must wait or others must have
 * their turn. The transport's side of this is in transport.h. */
#ifndef SERVER_SESSION_INPUT_H
#define SERVER_SESSION_INPUT_H
struct session;

/* Queues the session for a turn, if it has input and can now go on. */
void input_review(struct session *session);

void input_release(struct session *session); /* The task that it was waiting for is decided. */
void input_resume(struct session *session);  /* Its turn has come. */
#endif
