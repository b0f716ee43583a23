/* A bot's settings, made whole from the environment and the defaults. */
#ifndef CN_CLIENTS_C_SETTINGS_H
#define CN_CLIENTS_C_SETTINGS_H
#include "clients/c/connectn_client.h"

/* Fills in what `bot` leaves out. If a setting is bad, it tells the bot and returns false. */
bool cn_settings_complete(struct cn_bot *bot);

/* Gives the bot a notice. Returns false, so that a check can end with `return cn_tell(...)`. */
[[gnu::format(printf, 2, 3)]]
bool cn_tell(const struct cn_bot *bot, const char *format, ...);
#endif
