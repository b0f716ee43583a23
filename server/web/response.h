/* HTTP responses. Each is the last thing on its connection. */
#ifndef SERVER_WEB_RESPONSE_H
#define SERVER_WEB_RESPONSE_H
#include "protocol/refusal.h"
#include "server/web/link.h"

#define TYPE_TEXT "text/plain; charset=utf-8"

struct response {
    int status;
    const char *type;
    const char *headers; /* Further lines, each with its CR LF, or null. */
    bool may_be_cached;
};

/* Appends the status line and headers, without the blank line after them. */
void response_begin(struct cn_buffer *out, const struct response *response);

void respond(struct link *link, const struct response *response, struct cn_span body);

/* With one line of plain text as the body. `headers` may be null. */
[[gnu::format(printf, 4, 5)]]
void respond_saying(struct link *link, int status, const char *headers, const char *format, ...);

/* With the status that suits the error, and its message. */
void respond_refusal(struct link *link, const struct cn_refusal *refusal);
void respond_error(struct link *link, enum cn_error error);
#endif
