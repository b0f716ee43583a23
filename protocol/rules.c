#include "protocol/rules.h"

#include <math.h>
#include <stdlib.h>

#include "protocol/json_write.h"

static const char *const rule_keys[CN_RULE_COUNT] = {
    [CN_RULE_N] = "n",         [CN_RULE_ROWS] = "rows",
    [CN_RULE_COLS] = "cols",   [CN_RULE_DIAGONALS] = "diagonals",
    [CN_RULE_MODE] = "mode",   [CN_RULE_MAX_MOVES] = "max_moves",
    [CN_RULE_GRACE] = "grace", [CN_RULE_SEATS] = "seats",
    [CN_RULE_CLOCK] = "clock", [CN_RULE_OPENING] = "opening",
};
static const struct cn_words rule_words = CN_WORDS(rule_keys);

constexpr int MATCH_ONLY = 1U << CN_RULE_SEATS | 1U << CN_RULE_CLOCK | 1U << CN_RULE_OPENING;

static bool read_clock(const cJSON *object, struct cn_clock *clock, struct cn_refusal *refusal)
{
    enum { INITIAL, INCREMENT, PER_MOVE, KEY_COUNT };
    static const char *const keys[KEY_COUNT] = {"initial", "increment", "per_move"};
    static const struct cn_words words = CN_WORDS(keys);
    cJSON *values[KEY_COUNT] = {};
    if (!cn_json_members(object, "clock", &words, ~0U, values, refusal)) return false;

    clock->per_move = values[PER_MOVE];
    if (clock->per_move ? values[INITIAL] || values[INCREMENT] : !values[INITIAL])
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                "clock takes either per_move, or initial and perhaps increment");
    if (values[INCREMENT] && !cn_json_seconds(values[INCREMENT], 0, &clock->increment_ms, refusal))
        return false;
    return cn_json_seconds(values[clock->per_move ? PER_MOVE : INITIAL], 1, &clock->initial_ms,
                           refusal);
}

static bool read_opening(const cJSON *list, struct cn_rules *rules, struct cn_refusal *refusal)
{
    int count = cJSON_GetArraySize(list);
    if (!cJSON_IsArray(list) || count > CN_OPENING_MAX)
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                "opening must be a list of up to %d columns", CN_OPENING_MAX);
    if (count == 0) return true;

    int64_t *opening = cn_alloc((size_t)count * sizeof *opening);
    rules->opening = opening;
    for (const cJSON *col = list->child; col; col = col->next) {
        if (!cn_json_is_whole(col) || fabs(col->valuedouble) > CN_WHOLE_MAX)
            return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                    "opening's columns must be whole numbers within +-(2^53-1)");
        opening[rules->opening_count++] = (int64_t)col->valuedouble;
    }
    return true;
}

static bool read_rule(enum cn_rule rule, const cJSON *value, struct cn_rules *rules,
                      struct cn_refusal *refusal)
{
    int mode = 0;
    switch (rule) {
    case CN_RULE_N: return cn_json_count(value, 1, CN_SIDE_MAX, &rules->n, refusal);
    case CN_RULE_ROWS: return cn_json_count(value, 1, CN_SIDE_MAX, &rules->rows, refusal);
    case CN_RULE_COLS: return cn_json_count(value, 1, CN_SIDE_MAX, &rules->cols, refusal);
    case CN_RULE_DIAGONALS: return cn_json_flag(value, &rules->diagonals, refusal);
    case CN_RULE_MODE:
        if (!cn_json_choice(value, &cn_mode_words, &mode, refusal)) return false;
        rules->mode = mode;
        return true;
    case CN_RULE_MAX_MOVES:
        return cn_json_count(value, 1, CN_MOVES_MAX, &rules->max_moves, refusal);
    case CN_RULE_GRACE: return cn_json_seconds(value, 0, &rules->grace_ms, refusal);
    case CN_RULE_SEATS: return cn_json_count(value, 2, CN_SEATS_MAX, &rules->seats, refusal);
    case CN_RULE_CLOCK: return read_clock(value, &rules->clock, refusal);
    case CN_RULE_OPENING: return read_opening(value, rules, refusal);
    case CN_RULE_COUNT: break;
    }
    return false;
}

bool cn_rules_read(const cJSON *object, struct cn_asked_rules *asked, struct cn_refusal *refusal)
{
    *asked = (struct cn_asked_rules){.rules = cn_default_rules};
    cJSON *values[CN_RULE_COUNT] = {};
    if (!cn_json_members(object, "rules", &rule_words, ~0U, values, refusal)) return false;
    for (enum cn_rule rule = 0; rule < CN_RULE_COUNT; rule++) {
        if (!values[rule]) continue;
        if (!read_rule(rule, values[rule], &asked->rules, refusal)) return false;
        asked->given |= 1U << rule;
    }
    unsigned misplaced = asked->rules.mode == CN_MODE_OPEN ? asked->given & MATCH_ONLY : 0;
    return !misplaced ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "an open room has no %s: leave it out",
                            rule_keys[__builtin_ctz(misplaced)]);
}

void cn_asked_rules_finish(struct cn_asked_rules *asked)
{
    free((void *)asked->rules.opening);
}

static void put_clock(struct cn_buffer *out, const struct cn_clock *clock)
{
    cn_json_put_raw(out, "clock", "{");
    cn_json_put_seconds(out, clock->per_move ? "per_move" : "initial", clock->initial_ms);
    if (!clock->per_move) cn_json_put_seconds(out, "increment", clock->increment_ms);
    cn_buffer_add_text(out, "}");
}

static void put_opening(struct cn_buffer *out, const struct cn_rules *rules)
{
    cn_json_put_raw(out, "opening", "[");
    for (uint32_t i = 0; i < rules->opening_count; i++)
        cn_json_put_whole(out, nullptr, rules->opening[i]);
    cn_buffer_add_text(out, "]");
}

/* Puts nothing for a rule that is not in force. */
static void put_rule(struct cn_buffer *out, enum cn_rule rule, const struct cn_rules *rules)
{
    const char *key = rule_keys[rule];
    switch (rule) {
    case CN_RULE_N: cn_json_put_whole(out, key, rules->n); break;
    case CN_RULE_ROWS:
        if (rules->rows) cn_json_put_whole(out, key, rules->rows);
        break;
    case CN_RULE_COLS:
        if (rules->cols) cn_json_put_whole(out, key, rules->cols);
        break;
    case CN_RULE_DIAGONALS: cn_json_put_flag(out, key, rules->diagonals); break;
    case CN_RULE_MODE: cn_json_put_word(out, key, cn_mode_words.list[rules->mode]); break;
    case CN_RULE_MAX_MOVES: cn_json_put_whole(out, key, rules->max_moves); break;
    case CN_RULE_GRACE: cn_json_put_seconds(out, key, rules->grace_ms); break;
    case CN_RULE_SEATS:
        if (rules->mode == CN_MODE_MATCH) cn_json_put_whole(out, key, rules->seats);
        break;
    case CN_RULE_CLOCK:
        if (rules->clock.initial_ms) put_clock(out, &rules->clock);
        break;
    case CN_RULE_OPENING:
        if (rules->opening_count) put_opening(out, rules);
        break;
    case CN_RULE_COUNT: break;
    }
}

void cn_rules_put(struct cn_buffer *out, const struct cn_rules *rules)
{
    cn_json_put_raw(out, "rules", "{");
    for (enum cn_rule rule = 0; rule < CN_RULE_COUNT; rule++) put_rule(out, rule, rules);
    cn_buffer_add_text(out, "}");
}

/* One rule as a member of an object, or "" if it is not in force. */
static const char *spell_rule(struct cn_buffer *out, enum cn_rule rule,
                              const struct cn_rules *rules)
{
    out->size = 0;
    cn_buffer_add_text(out, "{");
    put_rule(out, rule, rules);
    return cn_buffer_text(out) + 1;
}

bool cn_rules_agree(const struct cn_asked_rules *asked, const struct cn_rules *room,
                    struct cn_refusal *refusal)
{
    struct cn_buffer wanted = {}, actual = {};
    bool agree = true;
    for (enum cn_rule rule = 0; agree && rule < CN_RULE_COUNT; rule++) {
        if (!(asked->given & 1U << rule)) continue;
        const char *in_force = spell_rule(&actual, rule, room);
        if (strcmp(spell_rule(&wanted, rule, &asked->rules), in_force) == 0) continue;
        agree = cn_refuse_saying(refusal, CN_ERR_RULES_MISMATCH,
                                 "the room's %s differs, being %.200s: join without that rule, or "
                                 "pick another room",
                                 rule_keys[rule], *in_force ? strchr(in_force, ':') + 1 : "unset");
    }
    cn_buffer_finish(&wanted);
    cn_buffer_finish(&actual);
    return agree;
}
