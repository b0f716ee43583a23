/* Which HTTP requests are served, and with what. */
#ifndef SERVER_WEB_ROUTES_H
#define SERVER_WEB_ROUTES_H
#include "server/web/link.h"

/* Whether the request may switch to `protocol`. If not, routes_serve() must answer it. */
bool routes_allow_upgrade(struct link *link, const char *protocol);

/* `target` is the decoded path, with a NUL after it. */
void routes_serve(struct link *link, struct cn_span target);
#endif
