/* The server's metrics, in Prometheus's text format. */
#ifndef SERVER_WEB_PROMETHEUS_H
#define SERVER_WEB_PROMETHEUS_H
#include "server/session/hub.h"

#define PROMETHEUS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void prometheus_write(struct cn_buffer *out, const struct hub *hub);
#endif
