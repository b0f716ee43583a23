#include "server/store/redis/link.h"

#include <bsd/sys/queue.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/json_write.h"

constexpr size_t READ_BYTES = 64 << 10;
constexpr size_t OUTPUT_BYTES_KEPT = 1 << 20;

enum link_state {
    LINK_RESOLVING,
    LINK_CONNECTING,
    LINK_REDIALLING, /* An address failed, and its socket is closing. */
    LINK_CONNECTED,
};

struct awaited {
    struct redis_handler handler;
    STAILQ_ENTRY(awaited) next;
};

struct redis_link {
    const struct redis_url *url;
    const struct redis_link_listener *listener;
    void *owner;
    enum link_state state;
    bool is_closed;

    uv_getaddrinfo_t lookup;
    struct addrinfo *addresses, *address;
    uv_connect_t connect;
    uv_tcp_t socket;

    uv_write_t write;
    struct cn_buffer writing, unsent;
    STAILQ_HEAD(, awaited) awaited;
    redisReader *reader;
    char input[READ_BYTES];
};

static void add_header(struct cn_buffer *out, const char *mark, size_t number)
{
    cn_buffer_add_text(out, mark);
    cn_json_put_digits(out, (int64_t)number);
    cn_buffer_add_text(out, "\r\n");
}

void redis_command_add(struct redis_command *command, struct cn_span word)
{
    add_header(&command->words, "$", word.size);
    cn_buffer_add(&command->words, word.data, word.size);
    cn_buffer_add_text(&command->words, "\r\n");
    command->count++;
}

void redis_command_add_text(struct redis_command *command, const char *word)
{
    redis_command_add(command, (struct cn_span){word, strlen(word)});
}

void redis_command_add_number(struct redis_command *command, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%lld", (long long)number);
    redis_command_add_text(command, digits);
}

static void fail(struct redis_link *link, const char *reason)
{
    if (!link->is_closed) link->listener->lost(link->owner, reason);
}

static void write_unsent(struct redis_link *link);

static void on_written(uv_write_t *write, int status)
{
    struct redis_link *link = CN_CONTAINER_OF(write, struct redis_link, write);
    if (link->writing.capacity > OUTPUT_BYTES_KEPT) cn_buffer_finish(&link->writing);
    link->writing.size = 0;
    if (status < 0)
        fail(link, uv_strerror(status));
    else
        write_unsent(link);
}

static void write_unsent(struct redis_link *link)
{
    if (link->state != LINK_CONNECTED || link->is_closed) return;
    if (link->writing.size || !link->unsent.size) return;
    struct cn_buffer spare = link->writing;
    link->writing = link->unsent;
    link->unsent = spare;
    /* If this is refused the socket has failed, and reading will say why. */
    uv_write(&link->write, (uv_stream_t *)&link->socket,
             &(uv_buf_t){link->writing.data, link->writing.size}, 1, on_written);
}

void redis_link_send(struct redis_link *link, struct redis_command *command,
                     struct redis_handler handler)
{
    add_header(&link->unsent, "*", command->count);
    cn_buffer_add(&link->unsent, command->words.data, command->words.size);
    cn_buffer_finish(&command->words);
    struct awaited *awaited = CN_NEW(struct awaited, .handler = handler);
    STAILQ_INSERT_TAIL(&link->awaited, awaited, next);
    write_unsent(link);
}

void redis_link_say(struct redis_link *link, const char *const words[],
                    struct redis_handler handler)
{
    struct redis_command command = {};
    while (*words) redis_command_add_text(&command, *words++);
    redis_link_send(link, &command, handler);
}

static void answer_first(struct redis_link *link, const redisReply *reply)
{
    struct awaited *first = STAILQ_FIRST(&link->awaited);
    struct redis_handler handler = first->handler;
    STAILQ_REMOVE_HEAD(&link->awaited, next);
    free(first);
    if (handler.done) handler.done(handler.data, reply);
}

static void take_error(struct redis_link *link, const char *error)
{
    const struct awaited *first = STAILQ_FIRST(&link->awaited);
    const char *refusal = first ? first->handler.refusal : nullptr;
    const char *password = link->url->password;
    struct cn_buffer reason = {};
    cn_buffer_add_text(&reason, refusal ? refusal : "it refused a command");
    /* Some errors quote the command. */
    if (!*password || !(strstr(error, password) || strstr(error, "with args")))
        cn_buffer_printf(&reason, " (%s)", error);
    fail(link, cn_buffer_text(&reason));
    cn_buffer_finish(&reason);
}

static void take_reply(struct redis_link *link, const redisReply *reply)
{
    constexpr int MESSAGE_PARTS = 3; /* "message", the channel, and what was published. */
    if (reply->type == REDIS_REPLY_ERROR)
        take_error(link, reply->str);
    else if (!STAILQ_EMPTY(&link->awaited))
        answer_first(link, reply);
    else if (link->listener->published && reply->elements == MESSAGE_PARTS)
        link->listener->published(link->owner, redis_span(reply->element[MESSAGE_PARTS - 1]));
    else
        fail(link, "it sent a reply to no command");
}

static void lend_input(uv_handle_t *socket, size_t, uv_buf_t *buffer)
{
    *buffer = uv_buf_init(((struct redis_link *)socket->data)->input, READ_BYTES);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    struct redis_link *link = socket->data;
    if (size < 0) {
        fail(link, size == UV_EOF ? "it closed the connection" : uv_strerror((int)size));
        return;
    }
    redisReaderFeed(link->reader, buffer->base, (size_t)size);
    while (!link->is_closed) {
        void *reply;
        if (redisReaderGetReply(link->reader, &reply) != REDIS_OK)
            fail(link, "it does not speak the Redis protocol");
        if (!reply) return;
        take_reply(link, reply);
        freeReplyObject(reply);
    }
}

static void free_link(struct redis_link *link)
{
    uv_freeaddrinfo(link->addresses);
    redisReaderFree(link->reader);
    cn_buffer_finish(&link->writing);
    cn_buffer_finish(&link->unsent);
    free(link);
}

static void dial(struct redis_link *link);

static void on_socket_closed(uv_handle_t *socket)
{
    struct redis_link *link = socket->data;
    if (link->is_closed)
        free_link(link);
    else
        dial(link);
}

static void on_connected(uv_connect_t *connect, int status)
{
    struct redis_link *link = CN_CONTAINER_OF(connect, struct redis_link, connect);
    if (link->is_closed) return;
    if (status == 0) {
        link->state = LINK_CONNECTED;
        uv_tcp_nodelay(&link->socket, true);
        uv_read_start((uv_stream_t *)&link->socket, lend_input, on_read);
        write_unsent(link);
    } else if (link->address->ai_next) {
        link->address = link->address->ai_next;
        link->state = LINK_REDIALLING;
        uv_close((uv_handle_t *)&link->socket, on_socket_closed);
    } else {
        fail(link, uv_strerror(status));
    }
}

static void dial(struct redis_link *link)
{
    link->state = LINK_CONNECTING;
    uv_tcp_init(link->lookup.loop, &link->socket);
    link->socket.data = link;
    int status =
        uv_tcp_connect(&link->connect, &link->socket, link->address->ai_addr, on_connected);
    if (status < 0) on_connected(&link->connect, status);
}

static void on_resolved(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses)
{
    struct redis_link *link = CN_CONTAINER_OF(lookup, struct redis_link, lookup);
    link->addresses = link->address = addresses;
    if (status < 0) fail(link, uv_strerror(status));
    if (link->is_closed)
        free_link(link);
    else
        dial(link);
}

static void log_in(struct redis_link *link)
{
    const struct redis_url *url = link->url;
    struct redis_handler auth = {.refusal = "it refused the password"};
    if (*url->user)
        redis_link_say(link, (const char *[]){"AUTH", url->user, url->password, nullptr}, auth);
    else if (*url->password)
        redis_link_say(link, (const char *[]){"AUTH", url->password, nullptr}, auth);
    redis_link_say(link, (const char *[]){"PING", nullptr},
                   (struct redis_handler){.refusal = "it will not serve"});
    if (strcmp(url->database, "0") != 0)
        redis_link_say(link, (const char *[]){"SELECT", url->database, nullptr},
                       (struct redis_handler){.refusal = "it refused the database number"});
}

struct redis_link *redis_link_open(uv_loop_t *loop, const struct redis_url *url,
                                   const struct redis_link_listener *listener, void *owner)
{
    struct redis_link *link = cn_alloc(sizeof *link);
    link->url = url;
    link->listener = listener;
    link->owner = owner;
    link->reader = cn_must(redisReaderCreate());
    STAILQ_INIT(&link->awaited);
    log_in(link);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    if (uv_getaddrinfo(loop, &link->lookup, on_resolved, url->host, url->port, &hints) != 0)
        cn_out_of_memory(); /* The URL's pattern allows only names that it takes. */
    return link;
}

void redis_link_abandon_replies(struct redis_link *link)
{
    struct awaited *awaited;
    STAILQ_FOREACH (awaited, &link->awaited, next) {
        if (awaited->handler.done) awaited->handler.done(awaited->handler.data, nullptr);
        awaited->handler.done = nullptr;
    }
}

void redis_link_close(struct redis_link *link)
{
    if (!link) return;
    link->is_closed = true;
    while (!STAILQ_EMPTY(&link->awaited)) answer_first(link, nullptr);
    if (link->state == LINK_RESOLVING)
        uv_cancel((uv_req_t *)&link->lookup);
    else if (link->state != LINK_REDIALLING)
        uv_close((uv_handle_t *)&link->socket, on_socket_closed);
}
