/* The names that the HTTP port answers to.
 *
 * Any page that the host visits can aim requests here. Its Origin gives it away, unless it has
 * pointed its own name at this machine (DNS rebinding), and then the Host does. */
#ifndef SERVER_WEB_SITE_H
#define SERVER_WEB_SITE_H
#include "server/net/certificate.h"

constexpr size_t SITE_NAME_BYTES_MAX = 300;
constexpr int SITE_PUBLIC_NAMES_MAX = 16;

struct site {
    const char *listen_host;         /* As given to --host, or null. */
    struct certificate *certificate; /* Or null. */
    const char *public_names[SITE_PUBLIC_NAMES_MAX];
    size_t public_name_count;
};

/* Keeps `name`. False unless it is a bare host name or address, and there is room for it. */
bool site_add_public_name(struct site *site, const char *name);

/* These take headers as they came. Both may be empty, as they never are from a foreign page. */
bool site_has_host(const struct site *site, const char *host);
bool site_has_origin(const struct site *site, const char *origin, const char *host);
#endif
