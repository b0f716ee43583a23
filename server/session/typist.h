/* A person at a terminal: which room they are at, and what they are shown of their rooms. */
#ifndef SERVER_SESSION_TYPIST_H
#define SERVER_SESSION_TYPIST_H
#include "protocol/typed/command.h"
#include "server/base/secret.h"
#include "server/session/session.h"

/* A typed session's `voice_state`. */
struct typist {
    struct session *session;
    struct room_name room;       /* Where commands go. */
    struct room_name last_room;  /* Where they went before the latest join, until it is settled. */
    struct room_name room_shown; /* Which room the latest news was of. */
    struct hex_id token;         /* From the latest join. */
    bool has_color;
    struct cn_command command; /* The latest, which is completed once its turn comes. */
    struct timer redraw, hint;
};

struct typist *typist_create(struct session *session);
void typist_destroy(struct typist *typist);

struct cn_screen typist_screen(const struct typist *typist, struct cn_buffer *out);
void typist_send(struct typist *typist, struct cn_buffer *words); /* And frees them. */

struct member *typist_member(const struct typist *typist, const char *room); /* Or null. */
void typist_turn_to(struct typist *typist, const struct member *member);

/* As in struct voice. */
void typist_tell(struct member *member, struct cn_buffer *out);
void typist_catch_up(struct member *member, struct cn_buffer *out);
void typist_interrupt(struct session *session);

void typist_show_board(struct member *member, const struct cn_spot *spot, struct cn_screen *screen);
void typist_show_room(struct member *member, struct cn_screen *screen);

/* What is still unseen, and how to come back. */
void typist_show_parting(struct member *member, struct cn_screen *screen);
#endif
