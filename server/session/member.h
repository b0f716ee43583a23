/* A session's place in a room. However far behind it reads, it is only a position in the log. */
#ifndef SERVER_SESSION_MEMBER_H
#define SERVER_SESSION_MEMBER_H
#include "server/lobby/table.h"

struct session;

enum member_state {
    MEMBER_JOINING,   /* Its `joined` has not been sent, so no event may be. */
    MEMBER_LISTENING, /* It is told each event up to `last_seq`. */
    MEMBER_GONE,      /* It has no table. Only replies still point to it. */
};

struct member {
    struct guest guest;
    struct session *session;
    enum member_state state;
    uint32_t player; /* 0 for a spectator. */
    uint64_t ticket; /* See table_honours(). */
    struct cn_position cursor;
    uint64_t past_seq; /* Events up to this one were before it joined. */
    uint64_t last_seq; /* UINT64_MAX until it has left. */
    enum cn_error eviction;
    uint32_t references : 30;
    bool made_room : 1, has_news : 1;
    char *spectator_name; /* Or null. */
    struct allowance chats, offers;
    void *voice_state; /* One block, or null. It is freed with the member. */

    struct index_node by_room; /* In the session's index while requests can name the room. */
    TAILQ_ENTRY(member) link, news_link;
};

struct member *member_create(struct session *session, struct table *table);
void member_end(struct member *member); /* Takes it from its table and its session. */

/* A member is freed once it has ended and has no other reference. */
struct member *member_hold(struct member *member);
void member_release(struct member *member);

void member_open(struct member *member);     /* Its `joined` has been sent. */
void member_withdraw(struct member *member); /* Requests can no longer name its room. */
void member_stop_after(struct member *member, uint64_t seq);

/* The member in that room, or with null, in the session's only room. */
struct member *member_find(struct session *session, const char *room, enum cn_error *error);

void member_note_news(struct member *member);

/* Tells it a few events, none after `until_seq`. It may end. Returns how many. */
size_t member_tell(struct member *member, struct cn_buffer *out, uint64_t until_seq);
#endif
