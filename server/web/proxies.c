#include "server/web/proxies.h"

#include <arpa/inet.h>
#include <bsd/stdlib.h>
#include <string.h>

constexpr int V4_BITS = 32;
constexpr int V6_BITS = 128;

static bool parse_address(const char *text, union ip_address *address)
{
    union ip_address v4 = {.v4.sin_family = AF_INET}, v6 = {.v6.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &v4.v4.sin_addr) == 1)
        *address = v4;
    else if (inet_pton(AF_INET6, text, &v6.v6.sin6_addr) == 1)
        *address = v6;
    else
        return false;
    return true;
}

static struct in6_addr as_v6(union ip_address address)
{
    if (address.any.sa_family == AF_INET6) return address.v6.sin6_addr;
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), address.v4.sin_addr.s_addr}};
}

bool proxies_add(struct proxies *proxies, const char *text)
{
    char spelling[INET6_ADDRSTRLEN] = "";
    size_t length = strcspn(text, "/");
    if (proxies->count == PROXIES_MAX || length >= sizeof spelling) return false;
    memcpy(spelling, text, length);
    union ip_address address;
    if (!parse_address(spelling, &address)) return false;

    unsigned width = address.any.sa_family == AF_INET ? V4_BITS : V6_BITS;
    const char *complaint = nullptr;
    unsigned bits = text[length] ? strtonum(text + length + 1, 0, width, &complaint) : width;
    if (complaint) return false;
    proxies->networks[proxies->count++] = (struct network){as_v6(address), V6_BITS - width + bits};
    return true;
}

static bool contains(const struct network *network, const struct in6_addr *address)
{
    const uint8_t *ours = network->address.s6_addr, *theirs = address->s6_addr;
    unsigned bytes = network->prefix_bits / 8, bits = network->prefix_bits % 8;
    return memcmp(ours, theirs, bytes) == 0 &&
           (bits == 0 || (ours[bytes] ^ theirs[bytes]) >> (8 - bits) == 0);
}

bool proxies_include(const struct proxies *proxies, const struct sockaddr *address)
{
    struct in6_addr bits = as_v6(ip_address_copy(address));
    for (size_t i = 0; i < proxies->count; i++)
        if (contains(&proxies->networks[i], &bits)) return true;
    return false;
}

static bool is_separator(char c)
{
    return c == ',' || c == ' ' || c == '\t';
}

void proxies_find_client(const struct proxies *proxies, char *forwarded_for,
                         union ip_address *client)
{
    char *hop = forwarded_for + strlen(forwarded_for);
    while (proxies_include(proxies, &client->any)) {
        while (hop > forwarded_for && is_separator(hop[-1])) hop--;
        *hop = '\0';
        while (hop > forwarded_for && !is_separator(hop[-1])) hop--;
        if (!parse_address(hop, client)) return;
    }
}
