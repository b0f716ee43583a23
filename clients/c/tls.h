/* The client's side of TLS, on memory: OpenSSL's own writes to a socket would raise SIGPIPE.
 *
 * OpenSSL is loaded only when it is wanted. Linking it would more than double the time that a small
 * bot takes to start, which an arena pays twice a game. */
#ifndef CN_CLIENTS_C_TLS_H
#define CN_CLIENTS_C_TLS_H

#include "protocol/framer.h"

enum cn_tls_status {
    CN_TLS_OK,
    CN_TLS_HUNGRY, /* Feed it, and read again. */
    CN_TLS_CLOSED,
    CN_TLS_BROKEN, /* cn_tls_cause() says why, as it does for the next. */
    CN_TLS_UNTRUSTED,
};

struct cn_tls;

/* Null if OpenSSL is not installed. It trusts nobody yet. */
struct cn_tls *cn_tls_create();
void cn_tls_destroy(struct cn_tls *tls); /* Accepts null. */

/* Trusts the authorities in a PEM file, or with null, the system's. */
bool cn_tls_trust(struct cn_tls *tls, const char *ca_file);

/* Drops any earlier connection. The server's certificate must be for `host`, a name or an address.
 * The handshake happens in the first reads. */
bool cn_tls_begin(struct cn_tls *tls, const char *host);

/* The bot's side. After either, there may be something to drain. */
void cn_tls_write(struct cn_tls *tls, struct cn_span plain);
enum cn_tls_status cn_tls_read(struct cn_tls *tls, char *space, size_t capacity, size_t *size);

/* The socket's side. Draining returns how many bytes it gave. */
void cn_tls_feed(struct cn_tls *tls, struct cn_span received);
size_t cn_tls_drain(struct cn_tls *tls, char *space, size_t capacity);

/* Why the last call failed, in static storage. */
const char *cn_tls_cause(const struct cn_tls *tls);
#endif
