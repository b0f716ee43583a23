#include "protocol/typed/command.h"

#include <strings.h>

#include "protocol/text.h"
#include "protocol/typed/line.h"
#include "protocol/typed/options.h"

constexpr int PARAMETERS_MAX = 2;
constexpr int USAGE_COLUMNS = 24;
constexpr int ROOMS_ON_A_PAGE = 10;

struct parameter {
    const char *key;
    const char *label; /* In brackets if it may be left out. */
    enum { WORD, NUMBER, TEXT, OPTIONS } form;
};

struct entry {
    const char *name;
    const char *summary; /* Null to share the next one's line of help. */
    const char *type;    /* Of the request that it makes, if it makes one. */
    struct parameter parameters[PARAMETERS_MAX];
    enum cn_action action;
    bool is_for_room;
    const char *alias;
    const char *cues[3]; /* What people may try instead. These get a hint. */
};

/* clang-format off */
#define ROOM        {"room", "ROOM", WORD}
#define ANY_OPTIONS {"rules", "[OPTION...]", OPTIONS}

static const struct entry entries[] = {
    {"play", "play whoever comes next, or the computer", "join", {ANY_OPTIONS},
     .cues = {"start", "new", "game"}},
    {"join", "make a room for friends, or enter one", "join", {ROOM, ANY_OPTIONS},
     .cues = {"create", "room"}},
    {"watch", "look on, without a seat", "join", {ROOM, ANY_OPTIONS}, .cues = {"spectate"}},
    {"rooms", "list the public rooms", "rooms", {{"after", "[AFTER]", WORD}},
     .cues = {"list", "ls"}},
    {"bot", "seat the computer: easy, normal or hard", "bot", {{"level", "[LEVEL]", WORD}},
     .is_for_room = true, .cues = {"computer", "ai"}},
    {"insert", "drop a piece; the column alone will do, such as 3", "insert",
     {{"col", "COL", NUMBER}, {"player", "[PLAYER]", NUMBER}},
     .is_for_room = true, .cues = {"move", "drop", "put"}},
    {"board", "draw the board again, or look at another part of it", nullptr,
     {{"col", "[COL]", NUMBER}, {"row", "[ROW]", NUMBER}}, CN_ACTION_BOARD,
     .cues = {"show", "look"}},
    {"who", "list the room's rules and players", .action = CN_ACTION_WHO,
     .cues = {"players", "rules"}},
    {"say", "talk to the room", "chat", {{"text", "TEXT", TEXT}},
     .is_for_room = true, .cues = {"chat", "tell"}},
    {"draw", nullptr, "offer", .is_for_room = true},
    {"undo", nullptr, "offer", .is_for_room = true},
    {"rematch", "offer one, or agree to it", "offer", .is_for_room = true, .cues = {"again"}},
    {"resign", "give up the game, and stay to watch", "resign", .is_for_room = true},
    {"leave", "give up your seat and the room", "leave", .is_for_room = true},
    {"resume", "take back your seat after a lost connection", "join",
     {ROOM, {"token", "TOKEN", WORD}}},
    {"name", "choose your name, before you play", "hello", {{"name", "NAME", TEXT}},
     .cues = {"nick"}},
    {"login", "give the server's password, if it has one", "hello",
     {{"password", "PASSWORD", TEXT}}, .cues = {"password"}},
    {"color", "show the pieces in color", nullptr, {{"color", "on|off", WORD}}, CN_ACTION_COLOR,
     .alias = "colour"},
    {"help", nullptr, nullptr, {{"topic", "", TEXT}}, CN_ACTION_HELP, .alias = "?",
     .cues = {"hello", "hi"}},
    {"quit", "show this, or hang up", .action = CN_ACTION_QUIT, .alias = "exit", .cues = {"bye"}},
};
/* clang-format on */

static const struct entry *const entries_end = entries + CN_COUNT_OF(entries);

static const struct entry *find_entry(const char *word)
{
    if (cn_word_is_integer(word)) word = "insert";
    for (const struct entry *entry = entries; entry < entries_end; entry++) {
        if (strcasecmp(word, entry->name) == 0 ||
            (entry->alias && strcasecmp(word, entry->alias) == 0))
            return entry;
    }
    return nullptr;
}

static const char *find_nearest(const char *word)
{
    struct cn_guess guess = {.typed = word};
    for (const struct entry *entry = entries; entry < entries_end; entry++)
        cn_guess_consider(&guess, entry->name, entry->name);
    for (const struct entry *entry = entries; entry < entries_end; entry++) {
        if (entry->alias) cn_guess_consider(&guess, entry->alias, entry->name);
        for (size_t i = 0; i < CN_COUNT_OF(entry->cues) && entry->cues[i]; i++)
            cn_guess_consider(&guess, entry->cues[i], entry->name);
    }
    return guess.best;
}

static char *cut_first_word(char **line)
{
    char *word = *line, *end = word + strcspn(word, " ");
    *line = end + strspn(end, " ");
    *end = '\0';
    return word;
}

bool cn_command_is_known(struct cn_span keys, const char **nearest)
{
    struct cn_buffer text = {};
    char *line = cn_line_edit(keys, &text);
    const char *word = cut_first_word(&line);
    bool is_known = find_entry(word);
    *nearest = is_known ? nullptr : find_nearest(word);
    cn_buffer_finish(&text);
    return is_known;
}

static struct cn_phrase usage_of(const struct entry *entry)
{
    struct cn_phrase usage = cn_phrase("%s", entry->name);
    for (size_t i = 0; i < PARAMETERS_MAX; i++) {
        const char *label = entry->parameters[i].label;
        if (label && *label) usage = cn_phrase("%s %s", usage.text, label);
    }
    return usage;
}

struct cn_phrase cn_command_usage(const char *name)
{
    const struct entry *entry = find_entry(name);
    return entry ? usage_of(entry) : (struct cn_phrase){""};
}

void cn_commands_help(struct cn_screen *screen)
{
    struct cn_phrase shared = {""};
    for (const struct entry *entry = entries; entry < entries_end; entry++) {
        shared = cn_phrase("%s%s%s", shared.text, *shared.text ? ", " : "", usage_of(entry).text);
        if (!entry->summary) continue;
        cn_screen_line(screen, "  %-*s%s", USAGE_COLUMNS, shared.text, entry->summary);
        *shared.text = '\0';
    }
    cn_options_help(screen);
    cn_screen_say(screen, "For a first game, type \"play classic\", then \"bot\", then a column.");
}

static bool refuse_word(const char *word, struct cn_refusal *refusal)
{
    const char *nearest = find_nearest(word);
    if (nearest) {
        return cn_refuse_saying(refusal, CN_ERR_UNKNOWN_TYPE,
                                "there is no command %s. Did you mean \"%s\"?",
                                cn_text_quote(word).text, cn_command_usage(nearest).text);
    }
    return cn_refuse_saying(refusal, CN_ERR_UNKNOWN_TYPE,
                            "%s is neither a command nor a column's number",
                            cn_text_quote(word).text);
}

/* `first` is the first argument if it has been cut from the line already, or else null. */
static bool read_arguments(const struct entry *entry, const char *first, char *line, cJSON *tree,
                           struct cn_refusal *refusal)
{
    for (size_t i = 0; i < PARAMETERS_MAX && entry->parameters[i].key; i++) {
        const struct parameter *parameter = &entry->parameters[i];
        if (parameter->form == OPTIONS) return cn_options_read(line, tree, refusal);

        const char *word = i == 0 ? first : nullptr;
        if (!word) word = parameter->form == TEXT ? cn_line_rest(&line) : cn_line_word(&line);
        if (word) {
            cJSON_AddItemToObjectCS(tree, parameter->key,
                                    parameter->form == NUMBER ? cn_word_to_number(word)
                                                              : cn_must(cJSON_CreateString(word)));
        } else if (*parameter->label && *parameter->label != '[') {
            return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s needs %s after it",
                                    entry->name, parameter->label);
        }
    }
    return !*line || cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s has no use for %s",
                                      entry->name, cn_text_quote(line).text);
}

/* Adds what the command implies to what was typed. */
static void complete_request(const struct entry *entry, const char *room, cJSON *request)
{
    cn_must(cJSON_AddStringToObject(request, "type", entry->type));
    cn_must(cJSON_AddStringToObject(request, "id", entry->name));
    if (entry->is_for_room && room) cn_must(cJSON_AddStringToObject(request, "room", room));
    if (strcmp(entry->type, "offer") == 0)
        cn_must(cJSON_AddStringToObject(request, "what", entry->name));
    if (strcmp(entry->name, "watch") == 0) cn_must(cJSON_AddTrueToObject(request, "spectate"));
    if (strcmp(entry->name, "rooms") == 0)
        cn_must(cJSON_AddNumberToObject(request, "limit", ROOMS_ON_A_PAGE));
}

cJSON *cn_command_leave(const char *room)
{
    cJSON *request = cn_must(cJSON_CreateObject());
    complete_request(find_entry("leave"), room, request);
    cJSON_DeleteItemFromObject(request, "id");
    return request;
}

static bool read_spot(const cJSON *arguments, struct cn_spot *spot, struct cn_refusal *refusal)
{
    const cJSON *col = cJSON_GetObjectItem(arguments, "col");
    const cJSON *row = cJSON_GetObjectItem(arguments, "row");
    *spot = (struct cn_spot){.has_col = col, .has_row = row};
    return (!col || cn_json_whole(col, -CN_WHOLE_MAX, CN_WHOLE_MAX, &spot->col, refusal)) &&
           (!row || cn_json_count(row, 0, CN_MOVES_MAX, &spot->row, refusal));
}

static bool read_color(const cJSON *arguments, bool *has_color, struct cn_refusal *refusal)
{
    static const char *const list[] = {"on", "off"};
    int index;
    bool is_valid =
        cn_json_choice(arguments->child, &(struct cn_words)CN_WORDS(list), &index, refusal);
    *has_color = index == 0;
    return is_valid;
}

bool cn_command_read(char *line, const char *room, struct cn_command *command,
                     struct cn_refusal *refusal)
{
    *command = (struct cn_command){};
    const char *word = cut_first_word(&line);
    const struct entry *entry = find_entry(word);
    if (!entry) return refuse_word(word, refusal);
    command->name = entry->name;
    command->action = entry->action;

    cJSON *tree = cn_must(cJSON_CreateObject());
    bool is_valid =
        read_arguments(entry, cn_word_is_integer(word) ? word : nullptr, line, tree, refusal);
    if (is_valid && entry->action == CN_ACTION_REQUEST) {
        complete_request(entry, room, tree);
        command->request = tree;
        return true;
    }
    if (is_valid && entry->action == CN_ACTION_BOARD)
        is_valid = read_spot(tree, &command->spot, refusal);
    if (is_valid && entry->action == CN_ACTION_COLOR)
        is_valid = read_color(tree, &command->has_color, refusal);
    cJSON_Delete(tree);
    return is_valid;
}
