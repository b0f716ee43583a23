/* Redis Pub/Sub over RESP3, and NATS. They know no game, so the mover writes the move's line. */
#include "clients/load/scan.h"
#include "tests/bench/net/move_line.h"
#include "tests/bench/net/peers.h"

/* Both formats give a string's length first. The result lasts until the next call. */
static const struct cn_buffer *move_line(const struct cn_member *member, uint32_t ply, int col)
{
    static struct cn_buffer line;
    line.size = 0;
    put_move_line(&line, member->room, ply, member->index + 1, col);
    return &line;
}

static const struct cn_buffer *channel(const struct cn_member *member)
{
    static struct cn_buffer name;
    name.size = 0;
    put_number_after(&name, "r", member->room);
    return &name;
}

CN_INLINE void put_counted(struct cn_buffer *out, const char *before, const struct cn_buffer *text)
{
    put_number_after(out, before, (int64_t)text->size);
    cn_buffer_add_text(out, "\r\n");
    cn_buffer_add(out, text->data, text->size);
    cn_buffer_add_text(out, "\r\n");
}

static void read_line(struct cn_member *member, struct cn_span line)
{
    if (cn_scan_starts(line, "{"))
        cn_scan_move(member, line);
    else if (cn_scan_starts(line, "-"))
        cn_member_puzzled(member, "the broker refused", line);
    else if (cn_scan_starts(line, "subscribe") || cn_scan_starts(line, "PONG"))
        cn_member_joined(member);
    else if (cn_scan_starts(line, "PING"))
        cn_buffer_add_text(&member->link.out, "PONG\r\n");
}

static void read_lines(struct cn_member *member, struct cn_span *input)
{
    cn_scan_lines(member, input, read_line);
}

static void redis_greet(struct cn_member *member)
{
    cn_buffer_printf(&member->link.out, "HELLO 3\r\nSUBSCRIBE r%u\r\n", member->room);
}

static void publish(struct cn_buffer *out, const struct cn_buffer *name,
                    const struct cn_buffer *line)
{
    put_counted(out, "*3\r\n$7\r\nPUBLISH\r\n$", name);
    put_counted(out, "$", line);
}

static void redis_move(struct cn_member *member, uint32_t ply, int col)
{
    publish(&member->link.out, channel(member), move_line(member, ply, col));
}

static void durable_redis_move(struct cn_member *member, uint32_t ply, int col)
{
    struct cn_buffer *out = &member->link.out;
    const struct cn_buffer *name = channel(member);
    const struct cn_buffer *line = move_line(member, ply, col);
    put_counted(out, "*5\r\n$4\r\nXADD\r\n$", name);
    put_counted(out, "$1\r\n*\r\n$1\r\nm\r\n$", line);
    publish(out, name, line);
}

/* The PONG shows that the subscription is in force. */
static void nats_greet(struct cn_member *member)
{
    cn_buffer_printf(&member->link.out,
                     "CONNECT {\"verbose\":false,\"pedantic\":false}\r\nSUB r%u 1\r\nPING\r\n",
                     member->room);
}

static void nats_move(struct cn_member *member, uint32_t ply, int col)
{
    put_number_after(&member->link.out, "PUB r", member->room);
    put_counted(&member->link.out, " ", move_line(member, ply, col));
}

const struct cn_dialect redis_dialect = {
    .name = "redis",
    .columns = CN_LOAD_COLUMNS,
    .greet = redis_greet,
    .move = redis_move,
    .read = read_lines,
};

const struct cn_dialect durable_redis_dialect = {
    .name = "redis-durable",
    .columns = CN_LOAD_COLUMNS,
    .greet = redis_greet,
    .move = durable_redis_move,
    .read = read_lines,
};

const struct cn_dialect nats_dialect = {
    .name = "nats",
    .columns = CN_LOAD_COLUMNS,
    .greet = nats_greet,
    .move = nats_move,
    .read = read_lines,
};
