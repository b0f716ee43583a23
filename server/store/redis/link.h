/* One connection to Redis: hiredis reads the protocol, and libuv carries it. The adapter that comes
 * with hiredis 0.14 loses socket errors, and blocks the loop to look up a name. */
#ifndef SERVER_STORE_REDIS_LINK_H
#define SERVER_STORE_REDIS_LINK_H
#include <hiredis/hiredis.h>
#include <uv.h>

#include "protocol/framer.h"
#include "server/store/redis/url.h"

struct redis_link;

struct redis_link_listener {
    /* The connection failed, or Redis answered with an error. The owner must close the link. */
    void (*lost)(void *owner, const char *reason);
    void (*published)(void *owner, struct cn_span message); /* Only after a SUBSCRIBE. */
};

/* What to do with a command's reply. Every field is optional. */
struct redis_handler {
    /* `reply` is never an error. It is null if the link closed first: the command may or may not
     * have run. */
    void (*done)(void *data, const redisReply *reply);
    void *data;
    const char *refusal; /* What an error means. */
};

/* A command being put together. Zeroed, it is empty and ready. */
struct redis_command {
    struct cn_buffer words;
    size_t count;
};

void redis_command_add(struct redis_command *command, struct cn_span word);
void redis_command_add_text(struct redis_command *command, const char *word);
void redis_command_add_number(struct redis_command *command, int64_t number);

/* Connects, logs in and picks the database. Commands may be sent at once. It borrows `url`. */
struct redis_link *redis_link_open(uv_loop_t *loop, const struct redis_url *url,
                                   const struct redis_link_listener *listener, void *owner);

/* At any time. Accepts null. The loop must then run once more. */
void redis_link_close(struct redis_link *link);

/* Gives every handler that still waits its null now. The commands are sent all the same. */
void redis_link_abandon_replies(struct redis_link *link);

/* Neither calls back before it returns. The first frees the command. */
void redis_link_send(struct redis_link *link, struct redis_command *command,
                     struct redis_handler handler);
void redis_link_say(struct redis_link *link, const char *const words[], /* Up to a null. */
                    struct redis_handler handler);

static inline struct cn_span redis_span(const redisReply *reply)
{
    return (struct cn_span){reply->str, reply->len};
}
#endif
