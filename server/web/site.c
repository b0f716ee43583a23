#include "server/web/site.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_."

struct name {
    char text[SITE_NAME_BYTES_MAX]; /* An IPv6 address keeps its brackets. Empty if malformed. */
    bool is_address, has_port;
};

/* From NAME[:PORT]. */
static struct name parse_authority(const char *authority)
{
    bool is_v6 = authority[0] == '[';
    size_t length = is_v6 ? 1 + strspn(authority + 1, DIGITS "abcdefABCDEF:.")
                          : strspn(authority, NAME_CHARACTERS);
    if (is_v6 && authority[length++] != ']') return (struct name){};

    const char *rest = authority + length;
    struct name name = {.has_port = *rest == ':'};
    if (name.has_port) rest += 1 + strspn(rest + 1, DIGITS);
    if (*rest || length >= sizeof name.text) return (struct name){};

    if (length && authority[length - 1] == '.') length--;
    memcpy(name.text, authority, length);
    name.is_address = is_v6 || inet_pton(AF_INET, name.text, &(struct in_addr){}) == 1;
    return name;
}

bool site_add_public_name(struct site *site, const char *name)
{
    struct name parsed = parse_authority(name);
    if (!*parsed.text || parsed.has_port || site->public_name_count == SITE_PUBLIC_NAMES_MAX)
        return false;
    site->public_names[site->public_name_count++] = name;
    return true;
}

static bool is_public_name(const struct site *site, const char *name)
{
    for (size_t i = 0; i < site->public_name_count; i++)
        if (strcasecmp(parse_authority(site->public_names[i]).text, name) == 0) return true;
    return false;
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(name + length - suffix_length, suffix) == 0;
}

/* Nobody can register these, so only the local network can point one here. */
static bool is_local_network_name(const char *name)
{
    static const char *const suffixes[] = {".local", ".lan", ".home", ".home.arpa", ".internal"};
    for (size_t i = 0; i < CN_COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i])) return true;
    return !strchr(name, '.');
}

static bool is_machine_name(const char *name)
{
    char own[SITE_NAME_BYTES_MAX];
    return gethostname(own, sizeof own) == 0 && strcasecmp(own, name) == 0;
}

static bool is_on_network(const struct site *site)
{
    const char *host = site->listen_host;
    return host && strcasecmp(host, "localhost") != 0 && strcmp(host, "::1") != 0 &&
           strncmp(host, "127.", 4) != 0;
}

bool site_has_host(const struct site *site, const char *host)
{
    if (!*host) return true;
    struct name parsed = parse_authority(host);
    const char *name = parsed.text;
    if (!*name) return false;
    if (parsed.is_address || strcasecmp(name, "localhost") == 0 || ends_with(name, ".localhost"))
        return true;
    if (is_public_name(site, name)) return true;
    if (site->certificate && certificate_covers(site->certificate, name)) return true;
    return is_on_network(site) && (strcasecmp(name, site->listen_host) == 0 ||
                                   is_machine_name(name) || is_local_network_name(name));
}

static const char *after(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

bool site_has_origin(const struct site *site, const char *origin, const char *host)
{
    if (!*origin) return true;
    const char *authority = after(origin, "https://");
    if (!authority) authority = after(origin, "http://");
    if (!authority || !*authority) return false;
    return strcasecmp(authority, host) == 0 ||
           is_public_name(site, parse_authority(authority).text);
}
