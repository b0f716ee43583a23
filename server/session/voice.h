/* The language of a session: JSON for programs, or words for people. */
#ifndef SERVER_SESSION_VOICE_H
#define SERVER_SESSION_VOICE_H
#include "protocol/reply.h"

struct member;
struct session;

struct voice {
    /* Acts on a line, through task_run(), session_refuse() or session_say(). */
    void (*hear)(struct session *session, struct cn_span line);

    /* Words a reply as it is decided. It is sent later, once the events before it have been. */
    void (*reply)(struct session *session, struct cn_buffer *out, const struct cn_reply *reply);

    /* Tells the durable event that follows the member's cursor, and moves the cursor past it. */
    void (*tell)(struct member *member, struct cn_buffer *out);

    /* The rest may be null. */

    /* The member has been told all that there is for now, or all that it ever will be. */
    void (*caught_up)(struct member *member, struct cn_buffer *out);
    /* The wait that session_await_replies() began is over. */
    void (*resume)(struct session *session);
    void (*interrupt)(struct session *session); /* Ctrl-C. */
    void (*finish)(struct session *session);    /* Frees `voice_state`. */
};

extern const struct voice json_voice;
#endif
