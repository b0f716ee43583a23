/* The reverse proxies that are trusted to say whom a request is from. Zeroed, it trusts none. */
#ifndef SERVER_WEB_PROXIES_H
#define SERVER_WEB_PROXIES_H
#include "server/net/newcomer.h"

constexpr int PROXIES_MAX = 32;

struct proxies {
    struct network {
        struct in6_addr address; /* IPv4 is mapped. */
        unsigned prefix_bits;
    } networks[PROXIES_MAX];
    size_t count;
};

/* False unless `text` is ADDRESS or ADDRESS/BITS, and there is room for it. */
bool proxies_add(struct proxies *proxies, const char *text);

bool proxies_include(const struct proxies *proxies, const struct sockaddr *address);

/* While `client` is a trusted proxy, replaces it with the hop before it in `forwarded_for`, which
 * is cut up. The hops before the first untrusted one are only that client's word. */
void proxies_find_client(const struct proxies *proxies, char *forwarded_for,
                         union ip_address *client);
#endif
