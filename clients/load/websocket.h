/* The client's side of WebSocket (RFC 6455), for messages that each fit one short frame.
 * A library's client costs about what a server does, and would be the limit of the load. */
#ifndef CN_CLIENTS_LOAD_WEBSOCKET_H
#define CN_CLIENTS_LOAD_WEBSOCKET_H
#include "clients/load/scan.h"

enum cn_websocket_opcode {
    CN_WEBSOCKET_TEXT = 1,
    CN_WEBSOCKET_BINARY = 2,
    CN_WEBSOCKET_CLOSE = 8,
    CN_WEBSOCKET_PING = 9,
    CN_WEBSOCKET_PONG = 10,
};

void cn_websocket_upgrade(struct cn_member *member, const char *path);

/* Turns the bytes of `out` from `start` on, fewer than 65,536, into one frame. */
void cn_websocket_wrap(struct cn_buffer *out, size_t start, enum cn_websocket_opcode opcode);

void cn_websocket_send(struct cn_member *member, enum cn_websocket_opcode opcode,
                       struct cn_span message);

/* Takes the answer to the upgrade, then whole frames, from `input`. It answers pings. */
void cn_websocket_read(struct cn_member *member, struct cn_span *input,
                       cn_message_reader *read_message);
#endif
