#include "clients/c/settings.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/json_read.h"
#include "protocol/text.h"

constexpr int PLAIN_PORT = 4004;
constexpr int TLS_PORT = 4005;
constexpr int PATIENCE_MS = 300'000;
constexpr int SILENCE_MS = 10'000;

bool cn_tell(const struct cn_bot *bot, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (bot->on_notice)
        bot->on_notice(text, bot->context);
    else
        warnx("%s", text);
    return false;
}

/* Empty text counts as none, so that `CONNECTN_ROOM= ./bot` does what it seems to. */
static const char *text_or_variable(const char *text, const char *variable)
{
    if (!text) text = getenv(variable);
    return text && *text ? text : nullptr;
}

static bool complete_tls(struct cn_bot *bot)
{
    static const char *const off_then_on[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    bot->ca_file = text_or_variable(bot->ca_file, "CONNECTN_CA_FILE");
    bot->tls |= bot->ca_file != nullptr;
    const char *text = text_or_variable(nullptr, "CONNECTN_TLS");
    if (!text) return true;

    int word = cn_words_find(&(struct cn_words)CN_WORDS(off_then_on), text);
    if (word < 0)
        return cn_tell(bot, "CONNECTN_TLS must be 1 or 0, not %s", cn_text_quote(text).text);
    bot->tls |= word % 2;
    return true;
}

static bool complete_port(struct cn_bot *bot)
{
    if (bot->port) return true;
    bot->port = bot->tls ? TLS_PORT : PLAIN_PORT;
    const char *text = text_or_variable(nullptr, "CONNECTN_PORT");
    if (!text) return true;

    int64_t port;
    if (!cn_text_to_whole(text, 1, UINT16_MAX, &port))
        return cn_tell(bot, "CONNECTN_PORT must be a number from 1 to 65535, not %s",
                       cn_text_quote(text).text);
    bot->port = (uint16_t)port;
    return true;
}

/* The server judges the rules. Here they need only be fit to go inside a request. */
static bool check_rules(const struct cn_bot *bot)
{
    if (!bot->rules) return true;
    cJSON *tree;
    struct cn_span text = {bot->rules, strlen(bot->rules)};
    bool is_object = cn_json_parse(text, &tree, &(struct cn_refusal){}) && cJSON_IsObject(tree);
    cJSON_Delete(tree);
    return is_object ||
           cn_tell(bot, "the rules must be a JSON object such as {\"rows\":6,\"cols\":7}, not %s",
                   cn_text_quote(bot->rules).text);
}

bool cn_settings_complete(struct cn_bot *bot)
{
    bot->host = text_or_variable(bot->host, "CONNECTN_HOST");
    bot->room = text_or_variable(bot->room, "CONNECTN_ROOM");
    bot->name = text_or_variable(bot->name, "CONNECTN_NAME");
    bot->password = text_or_variable(bot->password, "CONNECTN_PASSWORD");
    bot->room_password = text_or_variable(bot->room_password, "CONNECTN_ROOM_PASSWORD");
    if (!bot->host) bot->host = "localhost";
    if (!bot->games) bot->games = 1;
    if (!bot->patience_ms) bot->patience_ms = PATIENCE_MS;
    if (!bot->silence_ms) bot->silence_ms = SILENCE_MS;
    if (!bot->on_turn) return cn_tell(bot, "the bot has no on_turn function");
    return complete_tls(bot) && complete_port(bot) && check_rules(bot);
}
