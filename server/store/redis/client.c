#include "server/store/redis/client.h"

#include <stdio.h>

#include "core/base/memory.h"

#define RISK_FLAG "--redis-unsafe"

static const struct setting {
    const char *name, *safe_value;
} settings[] = {
    {"appendonly", "yes"},
    {"appendfsync", "always"},
    {"no-appendfsync-on-rewrite", "no"},
    {"maxmemory-policy", "noeviction"},
};

static void on_setting(void *data, const redisReply *reply)
{
    if (!reply) return;
    struct redis_client *client = data;
    const struct setting *setting = &settings[client->settings_checked++];
    const char *value = reply->elements == 2 ? reply->element[1]->str : nullptr;
    if (value && strcmp(value, setting->safe_value) == 0) return;

    char reason[256];
    snprintf(reason, sizeof reason,
             "its setting %s is %s, so it could lose acknowledged moves: set \"%s %s\", or accept "
             "the risk with " RISK_FLAG,
             setting->name, value ? value : "hidden", setting->name, setting->safe_value);
    client->lost(client, reason);
}

static void on_script_loaded(void *data, const redisReply *reply)
{
    if (!reply) return;
    struct redis_client *client = data;
    if (reply->len != SCRIPT_DIGEST_LENGTH) {
        client->lost(client, "it did not load a script");
        return;
    }
    memcpy(client->digests[client->scripts_loaded++], reply->str, SCRIPT_DIGEST_LENGTH);
    if (client->scripts_loaded == SCRIPT_COUNT) client->ready(client);
}

static void on_lost(void *owner, const char *reason)
{
    struct redis_client *client = owner;
    client->lost(client, reason);
}

void redis_client_open(struct redis_client *client)
{
    static const struct redis_link_listener listener = {.lost = on_lost};
    client->link = redis_link_open(client->loop, &client->url, &listener, client);

    const char *hidden = "it hides its settings, which could lose acknowledged moves: accept the "
                         "risk with " RISK_FLAG;
    for (size_t i = 0; !client->accepts_risk && i < CN_COUNT_OF(settings); i++)
        redis_link_say(client->link, (const char *[]){"CONFIG", "GET", settings[i].name, nullptr},
                       (struct redis_handler){on_setting, client, hidden});
    for (size_t i = 0; i < SCRIPT_COUNT; i++)
        redis_link_say(client->link, (const char *[]){"SCRIPT", "LOAD", redis_scripts[i], nullptr},
                       (struct redis_handler){on_script_loaded, client, "it refused a script"});
}

void redis_client_close(struct redis_client *client)
{
    struct redis_link *link = client->link;
    client->link = nullptr;
    client->settings_checked = client->scripts_loaded = 0;
    redis_link_close(link);
}

struct redis_command redis_client_call(const struct redis_client *client, enum redis_script script)
{
    struct redis_command command = {};
    redis_command_add_text(&command, "EVALSHA");
    redis_command_add_text(&command, client->digests[script]);
    redis_command_add_text(&command, "0"); /* The scripts name their own keys. */
    return command;
}
