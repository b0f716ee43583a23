/* A room's rules, to and from JSON. */
#ifndef CN_PROTOCOL_RULES_H
#define CN_PROTOCOL_RULES_H
#include "core/room/rules.h"
#include "protocol/json_read.h"

enum cn_rule {
    CN_RULE_N,
    CN_RULE_ROWS,
    CN_RULE_COLS,
    CN_RULE_DIAGONALS,
    CN_RULE_MODE,
    CN_RULE_MAX_MOVES,
    CN_RULE_GRACE,
    CN_RULE_SEATS,
    CN_RULE_CLOCK,
    CN_RULE_OPENING,
    CN_RULE_COUNT,
};

/* The defaults, overlaid with what somebody asked for. */
struct cn_asked_rules {
    struct cn_rules rules; /* It owns its opening. */
    unsigned given;        /* A bit for each enum cn_rule. */
};

/* Checks each rule on its own; cn_rules_check() says whether they could make a room.
 * Call cn_asked_rules_finish() whatever it returns. */
[[nodiscard]] bool cn_rules_read(const cJSON *object, struct cn_asked_rules *asked,
                                 struct cn_refusal *refusal);
void cn_asked_rules_finish(struct cn_asked_rules *asked);

/* Whether each rule that was given equals the room's. */
bool cn_rules_agree(const struct cn_asked_rules *asked, const struct cn_rules *room,
                    struct cn_refusal *refusal);

/* Adds a `rules` member, with every rule in force, to an open object. */
void cn_rules_put(struct cn_buffer *out, const struct cn_rules *rules);
#endif
