#include "server/store/redis/url.h"

#include <regex.h>
#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

static const char pattern[] = "^(redis|valkey)://(([^:]*):(.*)@)?"
                              "(\\[([[:xdigit:]:.]{2,45})\\]|([[:alnum:]._-]{1,253}))"
                              "(:([0-9]{1,5}))?(/([0-9]{0,9}))?$";
enum group { USER = 3, PASSWORD = 4, HOST = 5, IPV6 = 6, PORT = 9, DATABASE = 11, GROUP_COUNT };

static char *copy_group(const char *text, regmatch_t group, const char *otherwise)
{
    if (group.rm_eo == group.rm_so) return cn_clone_text(otherwise);
    return cn_must(strndup(text + group.rm_so, (size_t)(group.rm_eo - group.rm_so)));
}

static bool decode_percents(char *text)
{
    for (; (text = strchr(text, '%')); text++) {
        unsigned char byte = 0;
        if (sodium_hex2bin(&byte, 1, text + 1, 2, nullptr, nullptr, nullptr) != 0 || !byte)
            return false;
        *text = (char)byte;
        memmove(text + 1, text + 3, strlen(text + 3) + 1);
    }
    return true;
}

static bool split(const char *text, regmatch_t groups[GROUP_COUNT])
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE) != 0) cn_out_of_memory();
    bool matches = regexec(&regex, text, GROUP_COUNT, groups, 0) == 0;
    regfree(&regex);
    return matches;
}

const char *redis_url_parse(struct redis_url *url, const char *text)
{
    *url = (struct redis_url){};
    regmatch_t groups[GROUP_COUNT];
    if (strncasecmp(text, "rediss:", strlen("rediss:")) == 0)
        return "TLS to Redis is not supported: use a private network, or a tunnel such as stunnel";
    if (!split(text, groups))
        return "the URL must have the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]";

    url->user = copy_group(text, groups[USER], "");
    url->password = copy_group(text, groups[PASSWORD], "");
    url->host = copy_group(text, groups[groups[IPV6].rm_so < 0 ? HOST : IPV6], "");
    url->port = copy_group(text, groups[PORT], "6379");
    url->database = copy_group(text, groups[DATABASE], "0");
    struct cn_buffer shown = {};
    cn_buffer_printf(&shown, "%.*s:%s", (int)(groups[HOST].rm_eo - groups[HOST].rm_so),
                     text + groups[HOST].rm_so, url->port);
    url->shown = cn_buffer_text(&shown);

    long port = strtol(url->port, nullptr, 10);
    if (port < 1 || port > UINT16_MAX) return "the URL's port must be from 1 to 65535";
    if (!decode_percents(url->user) || !decode_percents(url->password))
        return "a % in the URL's user or password must be written %25";
    const char *from_environment = getenv("REDISCLI_AUTH");
    if (!*url->password && from_environment) {
        free(url->password);
        url->password = cn_clone_text(from_environment);
    }
    return nullptr;
}

void redis_url_finish(struct redis_url *url)
{
    free(url->user);
    free(url->password);
    free(url->host);
    free(url->port);
    free(url->database);
    free(url->shown);
}
