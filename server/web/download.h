/* A record as an HTTP response: its events as NDJSON, read only as fast as the client
 * takes them. */
#ifndef SERVER_WEB_DOWNLOAD_H
#define SERVER_WEB_DOWNLOAD_H
#include "server/web/link.h"

struct download *download_create(struct link *link, const char *record);
void download_destroy(struct download *download); /* Accepts null. */

void download_continue(struct download *download); /* When the link is writable. */
#endif
