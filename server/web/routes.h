/* Which HTTP requests are served, and with what. */
#ifndef SERVER_WEB_ROUTES_H
#define SERVER_WEB_ROUTES_H
#include "server/web/link.h"

/* Whether the request may switch to `protocol`. If not, routes_serve() must answer it. */
bool routes_allow_upgrade(struct link *link, const char *protocol);

void routes_serve(struct link *link, const char *path);
#endif
