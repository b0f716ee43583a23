#include "protocol/typed/listing.h"

#include <inttypes.h>

#include "protocol/typed/options.h"

constexpr int ROOM_COLUMNS = 16;
constexpr int STATE_COLUMNS = 12;
constexpr int RULES_COLUMNS = 23;
constexpr int NAME_COLUMNS_MAX = 12;

static const char *text_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

/* As many names as fit on the line. */
static void put_names(struct cn_buffer *line, const cJSON *players)
{
    const cJSON *player;
    cJSON_ArrayForEach (player, players) {
        struct cn_phrase name = cn_show_name(text_of(player, "name"), NAME_COLUMNS_MAX);
        size_t columns = cn_text_columns(cn_buffer_text(line)) + 2 + cn_text_columns(name.text);
        if (columns > CN_SCREEN_COLUMNS) return;
        cn_buffer_printf(line, "%s %s", player == players->child ? "" : ",", name.text);
    }
}

static void show_row(struct cn_screen *screen, const cJSON *row)
{
    struct cn_asked_rules asked; /* A server wrote them, so they are sound. */
    (void)cn_rules_read(cJSON_GetObjectItem(row, "rules"), &asked, &(struct cn_refusal){});
    const cJSON *players = cJSON_GetObjectItem(row, "players");
    struct cn_phrase state = cn_phrase("%s %d", text_of(row, "phase"), cJSON_GetArraySize(players));
    if (asked.rules.mode == CN_MODE_MATCH)
        state = cn_phrase("%s/%" PRIu32, state.text, asked.rules.seats);

    /* A long name has a line to itself, since it must be shown whole to be typed. */
    const char *room = text_of(row, "room");
    if (strlen(room) > ROOM_COLUMNS) {
        cn_screen_line(screen, "  %s", room);
        room = "";
    }
    struct cn_buffer line = {};
    cn_buffer_printf(&line, "  %-*s %-*s %-*s", ROOM_COLUMNS, room, STATE_COLUMNS, state.text,
                     RULES_COLUMNS, cn_options_spell(&asked.rules).text);
    if (line.size > CN_SCREEN_COLUMNS) {
        line.size = CN_SCREEN_COLUMNS - strlen("...");
        cn_buffer_add_text(&line, "...");
    }
    put_names(&line, players);
    cn_screen_line(screen, "%s", cn_buffer_text(&line));
    cn_buffer_finish(&line);
    cn_asked_rules_finish(&asked);
}

void cn_listing_show(struct cn_screen *screen, const char *rows, bool has_more)
{
    struct cn_buffer json = {};
    cn_buffer_printf(&json, "[%s]", rows);
    cJSON *list = cJSON_Parse(cn_buffer_text(&json));
    cn_buffer_finish(&json);

    const cJSON *last = nullptr, *row;
    cJSON_ArrayForEach (row, list) {
        show_row(screen, row);
        last = row;
    }
    if (!last) {
        cn_screen_say(screen, "There are no rooms to list. Type \"play\", or \"join ROOM\" to "
                              "make one.");
    } else if (has_more) {
        cn_screen_say(screen, "Type \"join ROOM\", \"watch ROOM\", or for more, \"rooms %s\".",
                      text_of(last, "room"));
    } else {
        cn_screen_say(screen, "Type \"join ROOM\" or \"watch ROOM\".");
    }
    cJSON_Delete(list);
}
