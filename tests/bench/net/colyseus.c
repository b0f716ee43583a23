/* Colyseus: reserve a seat over HTTP, then exchange [code, type, MessagePack] over WebSocket. */
#include <cJSON.h>
#include <stdio.h>

#include "clients/load/websocket.h"
#include "core/base/memory.h"
#include "tests/bench/net/peers.h"

#define JOIN_ROOM "\012"
#define ROOM_DATA "\015"

/* Posts on one kept-alive connection, and waits. Returns the reply's JSON, or null on failure. */
static cJSON *post(struct cn_member *member, const char *path, const char *body)
{
    static int fd = -1;
    if (fd < 0) fd = cn_node_dial(member->node);
    dprintf(fd,
            "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n"
            "Content-Length: %zu\r\n\r\n%s",
            path, member->node->name, strlen(body), body);

    char text[4096];
    struct cn_span reply = {text, 0};
    for (ssize_t bytes;
         (bytes = recv(fd, text + reply.size, sizeof text - 1 - reply.size, 0)) > 0;) {
        reply.size += (size_t)bytes;
        text[reply.size] = '\0';
        const char *blank_line = strstr(text, "\r\n\r\n");
        if (!blank_line) continue;
        if (!cn_scan_starts(reply, "HTTP/1.1 200")) break;
        cJSON *json = cJSON_Parse(blank_line);
        if (json) return json;
    }
    cn_member_puzzled(member, "matchmaking failed", reply);
    return nullptr;
}

static const char *text_at(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

static void greet(struct cn_member *member)
{
    static char (*room_ids)[32];
    const struct cn_plan *plan = member->load->plan;
    if (!room_ids) room_ids = cn_alloc(plan->rooms * sizeof *room_ids);
    char *room_id = room_ids[member->room];

    char path[256] = "/matchmake/create/connectn";
    if (member->index > 0) snprintf(path, sizeof path, "/matchmake/joinById/%s", room_id);
    char body[128];
    snprintf(body, sizeof body, "{\"room\":\"r%u\",\"n\":%d,\"open\":%d,\"spectate\":%d}",
             member->room, CN_LOAD_N, plan->burst > 1, !cn_member_plays(member));

    cJSON *seat = post(member, path, body);
    snprintf(room_id, sizeof *room_ids, "%s", text_at(seat, "roomId"));
    snprintf(path, sizeof path, "/%s/%s?sessionId=%s", text_at(seat, "processId"), room_id,
             text_at(seat, "sessionId"));
    cJSON_Delete(seat);
    cn_websocket_upgrade(member, path);
}

static void move(struct cn_member *member, uint32_t, int col)
{
    char message[] = ROOM_DATA "\246insert\201\243col";
    message[sizeof message - 1] = (char)col; /* A small integer is one byte. */
    cn_websocket_send(member, CN_WEBSOCKET_BINARY, (struct cn_span){message, sizeof message});
}

static int64_t unpack_integer(const char *packed)
{
    enum { UINT8 = 0xcc, UINT32 = 0xce };
    const uint8_t *bytes = (const uint8_t *)packed;
    if (*bytes < UINT8 || *bytes > UINT32) return *bytes < 0x80 ? *bytes : *bytes - 0x100;
    int64_t value = 0;
    for (int i = 1; i <= 1 << (*bytes - UINT8); i++) value = value << 8 | bytes[i];
    return value;
}

static void read_message(struct cn_member *member, struct cn_span message)
{
    const char *ply = cn_scan_past(message, "\243ply", &member->offsets[CN_SCANNED_PLY]);
    const char *col = cn_scan_past(message, "\243col", &member->offsets[CN_SCANNED_COL]);
    if (cn_scan_starts(message, ROOM_DATA "\244move") && ply && col)
        cn_member_saw_move(member, unpack_integer(ply), unpack_integer(col));
    else if (cn_scan_starts(message, ROOM_DATA "\246joined"))
        cn_member_seated(member, message.data[message.size - 1]);
    else if (cn_scan_starts(message, JOIN_ROOM))
        cn_websocket_send(member, CN_WEBSOCKET_BINARY, (struct cn_span){JOIN_ROOM, 1});
    else
        cn_member_puzzled(member, "unexpected message", message);
}

static void read_frames(struct cn_member *member, struct cn_span *input)
{
    cn_websocket_read(member, input, read_message);
}

const struct cn_dialect colyseus_dialect = {
    .name = "colyseus",
    .columns = CN_LOAD_COLUMNS,
    .greet = greet,
    .move = move,
    .read = read_frames,
};
