/* A blocking connection that carries lines, in the clear or over TLS. */
#ifndef CN_CLIENTS_C_LINK_H
#define CN_CLIENTS_C_LINK_H
#include "clients/c/connectn_client.h"
#include "clients/c/tls.h"
#include "protocol/framer.h"

enum cn_link_status {
    CN_LINK_OK,
    CN_LINK_SILENT,    /* Nothing came for half of the bot's `silence_ms`. */
    CN_LINK_LOST,      /* `cause` says why, as it does for the next. */
    CN_LINK_UNTRUSTED, /* The certificate is bad, and trying again will not help. */
};

struct cn_link {
    const struct cn_bot *bot;
    int socket;
    const char *cause;  /* In static storage. */
    struct cn_tls *tls; /* Null in the clear. */
    struct cn_framer framer;
    struct cn_span unread;
    char input[16 * 1024];
};

/* Returns false, with a `cause`, if the authorities cannot be loaded. Finish it either way. */
bool cn_link_init(struct cn_link *link, const struct cn_bot *bot);
void cn_link_finish(struct cn_link *link);

bool cn_link_open(struct cn_link *link);
void cn_link_close(struct cn_link *link); /* It may be closed already. */

/* A failure shows in the next cn_link_wait(), after any last words from the server. */
void cn_link_send(struct cn_link *link, struct cn_span bytes);

/* Waits for more input. A signal ends the wait early, with CN_LINK_OK. */
enum cn_link_status cn_link_wait(struct cn_link *link);

/* Takes the next line that has come, which is valid until the next call. */
bool cn_link_next_line(struct cn_link *link, struct cn_span *line);
#endif
