/* Replies and errors in words, each saying what to type next. */
#ifndef CN_PROTOCOL_TYPED_ANSWER_H
#define CN_PROTOCOL_TYPED_ANSWER_H
#include "protocol/reply.h"
#include "protocol/typed/screen.h"

/* Writes nothing where the request's events say it all. The reply's `id` names the command. */
void cn_answer_write(struct cn_screen *screen, const struct cn_reply *reply);
#endif
