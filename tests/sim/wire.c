#include "tests/sim/wire.h"

#include "server/session/transport.h"
#include "tests/sim/world.h"

constexpr size_t READ_BYTES = 64 << 10;
constexpr int ADDRESSES = 3;

int wire_number(const struct wire *wire)
{
    return (int)(wire - world.wires);
}

static bool write_bytes(void *link, struct cn_span bytes)
{
    struct wire *wire = link;
    REQUIRE(!wire->is_closing, "wire %d was written to after its close", wire_number(wire));
    if (wire->transcript) cn_buffer_add(wire->transcript, bytes.data, bytes.size);
    for (size_t i = 0; i < bytes.size; i++)
        world.digest = world.digest * 31 + (uint8_t)bytes.data[i];

    for (const char *at = bytes.data, *end = at + bytes.size; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        REQUIRE(newline || wire->kind == WIRE_TYPED, "a write ends in the middle of a line");
        struct cn_span line = {at, (size_t)((newline ? newline : end) - at)};
        trace("wire %d <- %.*s", wire_number(wire), (int)line.size, line.data);
        if (wire->kind != WIRE_TYPED) witness_hear(&wire->witness, line);
        at += line.size + 1;
    }
    REQUIRE(!wire->is_blocked || wire->kind == WIRE_TYPED || wire->witness.is_dismissed,
            "wire %d was written to while it was blocked", wire_number(wire));
    wire->is_blocked |= misfortune(world.weather.blocking_odds);
    return !wire->is_blocked;
}

static void set_reading(void *link, bool is_reading)
{
    ((struct wire *)link)->is_paused = !is_reading;
}

static void close_wire(void *link)
{
    struct wire *wire = link;
    trace("wire %d is closed by its node", wire_number(wire));
    wire->is_closing = true;
    if (wire->kind == WIRE_TYPED || wire->witness.is_dismissed) return;
    REQUIRE(wire->has_ended, "wire %d was closed with no reason given", wire_number(wire));
    witness_require_answered(&wire->witness);
}

void wire_connect(struct wire *wire, struct node *node, enum wire_kind kind)
{
    static const struct transport transport = {
        .write = write_bytes, .set_reading = set_reading, .close = close_wire};
    *wire = (struct wire){node, .kind = kind};
    witness_init(&wire->witness, wire_number(wire));
    trace("wire %d connects to node %d", wire_number(wire), (int)node->store.number);
    struct sockaddr_in peer = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + below(ADDRESSES))}};
    wire->session = session_create(&node->hub, &transport, wire, (struct sockaddr *)&peer);
    node_wake(node, true);
}

void wire_send(struct wire *wire, const char *line)
{
    trace("wire %d -> %.300s", wire_number(wire), line);
    cn_buffer_add_text(&wire->unsent, line);
    cn_buffer_add_text(&wire->unsent, wire->kind != WIRE_MESSAGES && one_in(8) ? "\r\n" : "\n");
}

void wire_cut(struct wire *wire)
{
    trace("wire %d is cut", wire_number(wire));
    session_destroy(wire->session);
    node_wake(wire->node, true);
    witness_finish(&wire->witness);
    cn_buffer_finish(&wire->unsent);
    *wire = (struct wire){};
}

/* Returns how many bytes went. */
static size_t deliver_messages(struct wire *wire, size_t size_max)
{
    size_t used = 0;
    while (used < size_max && !wire->is_paused && !wire->is_closing) {
        const char *start = wire->unsent.data + used;
        size_t size = (size_t)((const char *)rawmemchr(start, '\n') - start);
        session_receive_message(wire->session,
                                (struct cn_span){start, CN_MIN(size, CN_LINE_BYTES_MAX + 1)});
        used += size + 1;
    }
    return used;
}

bool wire_deliver(struct wire *wire)
{
    if (!wire->node || wire->is_closing || wire->is_paused || wire->has_ended) return false;
    size_t size = CN_MIN(wire->unsent.size, READ_BYTES);
    if (size == 0) {
        if (!wire->is_ending) return false;
        trace("wire %d half-closes", wire_number(wire));
        wire->has_ended = true;
        session_end_input(wire->session);
        return node_wake(wire->node, true);
    }
    if (misfortune(4)) size = 1 + below(size);
    trace("wire %d delivers %zu of %zu bytes", wire_number(wire), size, wire->unsent.size);
    if (wire->kind == WIRE_MESSAGES)
        size = deliver_messages(wire, size);
    else
        session_receive(wire->session, (struct cn_span){wire->unsent.data, size});
    cn_buffer_drop_front(&wire->unsent, size);
    return node_wake(wire->node, true);
}

bool wire_drain(struct wire *wire)
{
    if (wire->is_closing) {
        wire_cut(wire);
        return true;
    }
    if (!wire->is_blocked) return false;
    wire->is_blocked = false;
    session_writable(wire->session);
    return node_wake(wire->node, true);
}
