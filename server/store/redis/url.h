/* redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE] */
#ifndef SERVER_STORE_REDIS_URL_H
#define SERVER_STORE_REDIS_URL_H

struct redis_url {
    char *user, *password; /* Empty if there is none. */
    char *host, *port, *database;
    char *shown; /* The host and port, which are safe to print. */
};

/* Returns null, or else what is wrong, in words that never quote `text`. With no password in the
 * URL, that in $REDISCLI_AUTH is used. Finish the URL either way. */
const char *redis_url_parse(struct redis_url *url, const char *text);
void redis_url_finish(struct redis_url *url);
#endif
