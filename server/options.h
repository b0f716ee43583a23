/* The server's command line. */
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H
#include "server/quotas.h"
#include "server/web/proxies.h"
#include "server/web/site.h"

/* Text is null where it was not given. */
struct options {
    const char *host;
    uint16_t port, http_port, tls_port;
    bool no_http;
    const char *tls_cert, *tls_key;
    const char *password_file;
    struct site site; /* Only its public names are filled in. */
    struct proxies proxies;

    const char *db; /* Null for another store. */
    bool no_store;
    const char *redis, *import;
    bool redis_unsafe;
    int64_t keep_ms; /* How long records are kept, or CN_NEVER. */

    struct limits limits;
};

/* Exits after --help or --version, or with status 2 after a mistake. */
struct options options_parse(int argc, char **argv);
#endif
