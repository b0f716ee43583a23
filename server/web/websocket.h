/* A session over WebSocket: one JSON object a message, each way. */
#ifndef SERVER_WEB_WEBSOCKET_H
#define SERVER_WEB_WEBSOCKET_H
#include "server/web/link.h"

struct websocket *websocket_create(struct link *link);
void websocket_destroy(struct websocket *websocket); /* Accepts null. */

void websocket_receive(struct websocket *websocket, struct cn_span piece);
void websocket_writable(struct websocket *websocket);

/* True if that answers our own closing, so that nothing is left to say. */
bool websocket_peer_closed(struct websocket *websocket);
#endif
