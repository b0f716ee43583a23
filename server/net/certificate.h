/* The server's certificate and key, which can be replaced while it runs. */
#ifndef SERVER_NET_CERTIFICATE_H
#define SERVER_NET_CERTIFICATE_H
#include <openssl/ssl.h>

struct certificate;

/* Keeps the paths. Exits with the reason if the files will not do. */
struct certificate *certificate_create(const char *chain_path, const char *key_path);
void certificate_destroy(struct certificate *certificate); /* Accepts null. */

/* Reads the files again, for handshakes to come. If they will not do, it logs why and goes on
 * with what it has. */
void certificate_reload(struct certificate *certificate);

/* Sets `tls` to speak TLS 1.2 or later, and to present whichever certificate is current. */
void certificate_present(struct certificate *certificate, SSL_CTX *tls);

bool certificate_covers(const struct certificate *certificate, const char *host);
#endif
