/* boardgame.io: Socket.IO events over WebSocket, with a namespace for each game. */
#include "clients/load/websocket.h"
#include "tests/bench/net/peers.h"

#define OPEN "0"
#define PING "2"
#define PONG "3"
#define CONNECT "40"
#define EVENT "42"

static const char *game(const struct cn_member *member)
{
    return member->load->plan->burst > 1 ? "open" : "turns";
}

static void greet(struct cn_member *member)
{
    cn_websocket_upgrade(member, "/socket.io/?EIO=4&transport=websocket");
}

static void move(struct cn_member *member, uint32_t ply, int col)
{
    struct cn_buffer *out = &member->link.out;
    size_t start = out->size;
    cn_buffer_printf(out,
                     EVENT "/%s,[\"update\",{\"type\":\"MAKE_MOVE\",\"payload\":{\"type\":"
                           "\"insert\",\"args\":[%d],\"playerID\":\"%u\"}},%u,\"r%u\",\"%u\"]",
                     game(member), col, member->index, ply - 1, member->room, member->index);
    cn_websocket_wrap(out, start, CN_WEBSOCKET_TEXT);
}

/* Answers the packets that set up a connection and keep it alive. False for any other. */
static bool answer(struct cn_member *member, struct cn_span packet)
{
    static const char *const player_ids[CN_PLAYERS] = {"\"0\"", "\"1\""};
    struct cn_buffer *out = &member->link.out;
    size_t start = out->size;
    if (cn_scan_starts(packet, OPEN)) {
        cn_buffer_printf(out, CONNECT "/%s,", game(member));
    } else if (cn_scan_starts(packet, CONNECT)) {
        cn_buffer_printf(out, EVENT "/%s,[\"sync\",\"r%u\",%s,null,2]", game(member), member->room,
                         cn_member_plays(member) ? player_ids[member->index] : "null");
    } else if (cn_scan_starts(packet, PING)) {
        cn_buffer_add_text(out, PONG);
    } else {
        return false;
    }
    cn_websocket_wrap(out, start, CN_WEBSOCKET_TEXT);
    return true;
}

static void read_packet(struct cn_member *member, struct cn_span packet)
{
    uint16_t *offset = &member->offsets[CN_SCANNED_TYPE];
    if (answer(member, packet)) return;
    if (cn_scan_past(packet, ",[\"update\",", offset))
        cn_scan_move(member, packet);
    else if (cn_scan_past(packet, ",[\"sync\",", offset))
        cn_member_joined(member);
    else if (!cn_scan_past(packet, ",[\"matchData\",", offset))
        cn_member_puzzled(member, "unexpected packet", packet);
}

static void read_frames(struct cn_member *member, struct cn_span *input)
{
    cn_websocket_read(member, input, read_packet);
}

const struct cn_dialect boardgameio_dialect = {
    .name = "boardgameio",
    .columns = {.first = 0, .count = 7},
    .greet = greet,
    .move = move,
    .read = read_frames,
};
