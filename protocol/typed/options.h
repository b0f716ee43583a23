/* A room's rules as people type and read them. */
#ifndef CN_PROTOCOL_TYPED_OPTIONS_H
#define CN_PROTOCOL_TYPED_OPTIONS_H
#include "protocol/rules.h"
#include "protocol/typed/screen.h"

/* Adds the options on `line` to a join request. Their values are left for its reader to check. */
[[nodiscard]] bool cn_options_read(char *line, cJSON *join, struct cn_refusal *refusal);

void cn_options_help(struct cn_screen *screen);

/* The options that would make a room like this one, such as "classic clock=60+2". */
struct cn_phrase cn_options_spell(const struct cn_rules *rules);

void cn_rules_explain(struct cn_screen *screen, const struct cn_rules *rules);
#endif
