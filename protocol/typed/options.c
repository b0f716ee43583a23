#include "protocol/typed/options.h"

#include <inttypes.h>
#include <strings.h>

#include "protocol/text.h"
#include "protocol/typed/line.h"

constexpr int CLASSIC_ROWS = 6;
constexpr int CLASSIC_COLS = 7;

static cJSON *read_text(char *word)
{
    return cn_must(cJSON_CreateString(word));
}

static cJSON *read_number(char *word)
{
    return cn_word_to_number(word);
}

static cJSON *read_flag(char *word)
{
    static const char *const list[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    int index = cn_words_find(&(struct cn_words)CN_WORDS(list), word);
    return index < 0 ? nullptr : cn_must(cJSON_CreateBool(index % 2));
}

static bool add_seconds(cJSON *clock, const char *key, const char *word)
{
    cJSON *seconds = cn_word_to_number(word);
    cJSON_AddItemToObjectCS(clock, key, seconds);
    return cJSON_IsNumber(seconds);
}

/* "60", "60+2" or "30/move". */
static cJSON *read_clock(char *word)
{
    cJSON *clock = cn_must(cJSON_CreateObject());
    bool is_per_move = strchr(word, '/');
    const char *first = strsep(&word, is_per_move ? "/" : "+");
    bool is_valid = add_seconds(clock, is_per_move ? "per_move" : "initial", first);
    if (word)
        is_valid &=
            is_per_move ? strcasecmp(word, "move") == 0 : add_seconds(clock, "increment", word);
    if (is_valid) return clock;
    cJSON_Delete(clock);
    return nullptr;
}

static cJSON *read_columns(char *word)
{
    cJSON *list = cn_must(cJSON_CreateArray());
    while (word) cJSON_AddItemToArray(list, cn_word_to_number(strsep(&word, ",")));
    return list;
}

static const struct option {
    const char *name, *example;
    cJSON *(*read)(char *word); /* Returns null if the word has the wrong form. */
} options[] = {
    {"classic", "classic (6 rows, 7 columns)", nullptr},
    {"open", "open (no turns)", nullptr},
    {"n", "n=5", read_number},
    {"rows", "rows=8", read_number},
    {"cols", "cols=9", read_number},
    {"seats", "seats=3", read_number},
    {"diagonals", "diagonals=no", read_flag},
    {"clock", "clock=60+2 or clock=30/move", read_clock},
    {"password", "password=WORD", read_text},
    {"opening", "opening=3,3", read_columns},
    {"max_moves", "max_moves=99", read_number},
    {"grace", "grace=600", read_number},
};

static const struct option *find_option(const char *name, struct cn_refusal *refusal)
{
    struct cn_guess guess = {.typed = name};
    for (const struct option *option = options; option < options + CN_COUNT_OF(options); option++) {
        if (strcasecmp(name, option->name) == 0) return option;
        cn_guess_consider(&guess, option->name, option->example);
    }
    if (guess.best) {
        cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "there is no option %s: the nearest is %s",
                         cn_text_quote(name).text, guess.best);
    } else {
        cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "there is no option %s",
                         cn_text_quote(name).text);
    }
    return nullptr;
}

/* Joining with no rules is not the same as joining with empty ones, which can make a room. */
static cJSON *rules_of(cJSON *join)
{
    cJSON *rules = cJSON_GetObjectItem(join, "rules");
    return rules ? rules : cn_must(cJSON_AddObjectToObject(join, "rules"));
}

static void add_unless_given(cJSON *rules, const char *key, int number)
{
    if (!cJSON_HasObjectItem(rules, key)) cn_must(cJSON_AddNumberToObject(rules, key, number));
}

bool cn_options_read(char *line, cJSON *join, struct cn_refusal *refusal)
{
    bool is_classic = false;
    for (char *word; (word = cn_line_word(&line));) {
        const struct option *option = find_option(strsep(&word, "="), refusal);
        if (!option) return false;
        cJSON *value = option->read && word ? option->read(word) : nullptr;
        if (option->read ? !value : word != nullptr)
            return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "that option is written like %s",
                                    option->example);
        if (value) {
            cJSON_AddItemToObjectCS(option->read == read_text ? join : rules_of(join), option->name,
                                    value);
        } else if (strcmp(option->name, "open") == 0) {
            cn_must(cJSON_AddStringToObject(rules_of(join), "mode", "open"));
        } else {
            is_classic = true;
        }
    }
    if (is_classic) {
        add_unless_given(rules_of(join), "rows", CLASSIC_ROWS);
        add_unless_given(rules_of(join), "cols", CLASSIC_COLS);
    }
    return true;
}

void cn_options_help(struct cn_screen *screen)
{
    struct cn_buffer list = {};
    for (size_t i = 0; i < CN_COUNT_OF(options); i++)
        cn_buffer_printf(&list, "%s%s", i ? ", " : "", options[i].example);
    cn_screen_say(screen, "Options: %s. With none, 4 in a row wins on an endless board.",
                  cn_buffer_text(&list));
    cn_buffer_finish(&list);
}

static void spell_count(struct cn_buffer *out, const char *name, uint32_t count, uint32_t usual)
{
    if (count != usual) cn_buffer_printf(out, " %s=%" PRIu32, name, count);
}

static void spell_clock(struct cn_buffer *out, const struct cn_clock *clock)
{
    if (!clock->initial_ms) return;
    cn_buffer_printf(out, " clock=%.10g%s", clock->initial_ms / 1000.0,
                     clock->per_move ? "/move" : "");
    if (clock->increment_ms) cn_buffer_printf(out, "+%.10g", clock->increment_ms / 1000.0);
}

struct cn_phrase cn_options_spell(const struct cn_rules *rules)
{
    struct cn_buffer out = {};
    if (rules->mode == CN_MODE_OPEN) cn_buffer_add_text(&out, " open");
    if (rules->rows == CLASSIC_ROWS && rules->cols == CLASSIC_COLS) {
        cn_buffer_add_text(&out, " classic");
    } else {
        spell_count(&out, "rows", rules->rows, 0);
        spell_count(&out, "cols", rules->cols, 0);
    }
    spell_count(&out, "n", rules->n, out.size ? cn_default_rules.n : 0);
    if (!rules->diagonals) cn_buffer_add_text(&out, " diagonals=no");
    spell_clock(&out, &rules->clock);
    struct cn_phrase phrase = cn_phrase("%s", cn_buffer_text(&out) + 1);
    cn_buffer_finish(&out);
    return phrase;
}

static struct cn_phrase explain_board(const struct cn_rules *rules)
{
    struct cn_phrase rows = cn_show_count(rules->rows, "row");
    struct cn_phrase cols = cn_show_count(rules->cols, "column");
    if (rules->rows && rules->cols) return cn_phrase("%s and %s", rows.text, cols.text);
    if (rules->rows) return cn_phrase("%s of endless width", rows.text);
    if (rules->cols) return cn_phrase("%s of endless height", cols.text);
    return cn_phrase("an endless board");
}

static struct cn_phrase explain_pace(const struct cn_rules *rules)
{
    const struct cn_clock *clock = &rules->clock;
    struct cn_phrase initial = cn_show_duration(clock->initial_ms);
    if (rules->mode == CN_MODE_OPEN)
        return cn_phrase("There are no turns, and play goes on after a win.");
    if (!clock->initial_ms) return cn_phrase("There is no clock.");
    if (clock->per_move) return cn_phrase("A move may take %s.", initial.text);
    if (!clock->increment_ms) return cn_phrase("Each player has %s.", initial.text);
    return cn_phrase("Each player has %s, and gains %s a move.", initial.text,
                     cn_show_duration(clock->increment_ms).text);
}

void cn_rules_explain(struct cn_screen *screen, const struct cn_rules *rules)
{
    struct cn_phrase limit = {""};
    if (rules->max_moves != cn_default_rules.max_moves)
        limit = cn_phrase("Play stops after %s.", cn_show_count(rules->max_moves, "move").text);
    cn_screen_say(screen, "%" PRIu32 " in a row wins%s, on %s. %s %s", rules->n,
                  rules->diagonals ? "" : " (not diagonally)", explain_board(rules).text,
                  explain_pace(rules).text, limit.text);
}
