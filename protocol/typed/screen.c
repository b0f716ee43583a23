#include "protocol/typed/screen.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#include "core/base/memory.h"

/* No script stacks more marks on one letter, and a taller pile spills over the lines around it. */
constexpr int STACKED_MARKS_MAX = 4;

/* A character and the marks that combine with it. */
struct glyph {
    size_t size, shown_size, columns;
    bool is_space, is_plain;
};

struct cn_phrase cn_phrase(const char *format, ...)
{
    struct cn_phrase phrase;
    va_list arguments;
    va_start(arguments);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

/* The caller frees it. */
[[gnu::format(printf, 1, 0)]]
static char *format_text(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0) cn_out_of_memory();
    return text;
}

/* Returns the character's size. A byte that is not UTF-8 counts as one unknown character. */
static size_t decode(const char *text, utf8proc_int32_t *character)
{
    ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, character);
    if (size > 0) return (size_t)size;
    *character = 0xfffd;
    return 1;
}

static bool is_combining(utf8proc_int32_t character)
{
    constexpr int EMOJI_STYLE = 0xfe0f; /* It widens what it follows. */
    utf8proc_category_t category = utf8proc_category(character);
    return (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME) &&
           character != EMOJI_STYLE;
}

static struct glyph read_glyph(const char *text)
{
    utf8proc_int32_t character;
    struct glyph glyph = {.size = decode(text, &character)};
    char kind = utf8proc_category_string(character)[0];
    bool is_certain = character < 0x80 || kind == 'L' || kind == 'M' || kind == 'P' || kind == 'Z';
    glyph.columns = is_certain ? (size_t)CN_MAX(utf8proc_charwidth(character), 1) : 2;
    glyph.is_space = kind == 'Z';
    glyph.is_plain = kind == 'L' || kind == 'M' || kind == 'N' || *text == '-' || *text == '_';

    glyph.shown_size = glyph.size;
    for (int marks = 1; text[glyph.size] & 0x80; marks++) {
        size_t size = decode(text + glyph.size, &character);
        if (!is_combining(character)) break;
        glyph.size += size;
        if (marks <= STACKED_MARKS_MAX) glyph.shown_size = glyph.size;
    }
    return glyph;
}

static size_t measure(const char *text, bool stops_at_space)
{
    size_t columns = 0;
    for (struct glyph glyph; *text; text += glyph.size) {
        glyph = read_glyph(text);
        if (glyph.is_space && stops_at_space) break;
        columns += glyph.columns;
    }
    return columns;
}

size_t cn_text_columns(const char *text)
{
    return measure(text, false);
}

static void end_line(struct cn_screen *screen)
{
    struct cn_buffer *out = screen->out;
    while (out->size && out->data[out->size - 1] == ' ') out->size--;
    cn_buffer_add_text(out, screen->wants_crlf ? "\r\n" : "\n");
}

static void put_heading(struct cn_screen *screen)
{
    if (!screen->heading) return;
    cn_buffer_printf(screen->out, "== %s ==", screen->heading);
    end_line(screen);
    screen->heading = nullptr;
}

void cn_screen_line(struct cn_screen *screen, const char *format, ...)
{
    put_heading(screen);
    va_list arguments;
    va_start(arguments);
    char *text = format_text(format, arguments);
    va_end(arguments);
    cn_buffer_add_text(screen->out, text);
    end_line(screen);
    free(text);
}

/* Breaks at spaces, and inside a word only if no line could hold it. Runs of spaces become one,
 * so that on a narrower terminal too, nobody can pad their words to the start of a line. */
static void wrap(struct cn_screen *screen, const char *text, const char *indent)
{
    put_heading(screen);
    size_t column = 0, margin = strlen(indent);
    bool follows_space = false;
    for (struct glyph glyph; *text; text += glyph.size) {
        glyph = read_glyph(text);
        if (glyph.is_space) {
            follows_space = true;
            continue;
        }
        size_t word = follows_space ? measure(text, true) : 0;
        size_t needed = margin + word <= CN_SCREEN_COLUMNS ? word : 0;
        if (column + follows_space + CN_MAX(needed, glyph.columns) > CN_SCREEN_COLUMNS) {
            end_line(screen);
            cn_buffer_add_text(screen->out, indent);
            column = margin;
        } else if (follows_space) {
            cn_buffer_add_text(screen->out, " ");
            column++;
        }
        cn_buffer_add(screen->out, text, glyph.shown_size);
        column += glyph.columns;
        follows_space = false;
    }
    end_line(screen);
}

void cn_screen_say(struct cn_screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    char *text = format_text(format, arguments);
    va_end(arguments);
    wrap(screen, text, "");
    free(text);
}

void cn_screen_command(struct cn_screen *screen, const char *lead, const char *command)
{
    if (strlen(lead) + 1 + strlen(command) <= CN_SCREEN_COLUMNS) {
        cn_screen_line(screen, "%s %s", lead, command);
    } else {
        cn_screen_line(screen, "%s", lead);
        cn_screen_line(screen, "  %s", command);
    }
}

void cn_screen_chat(struct cn_screen *screen, const char *speaker, const char *text)
{
    struct cn_buffer chat = {};
    cn_buffer_printf(&chat, "> %s: %s", speaker, text);
    wrap(screen, cn_buffer_text(&chat), ">     ");
    cn_buffer_finish(&chat);
}

struct cn_phrase cn_show_name(const char *name, size_t columns_max)
{
    char shown[CN_NAME_BYTES_MAX + 1];
    size_t size = 0, columns = 0;
    const char *space = strchr(name, ' ');
    bool is_plain =
        strcasecmp(name, "you") != 0 && strncasecmp(name, "you ", 4) != 0 && *name != ' ';
    for (struct glyph glyph; *name; name += glyph.size) {
        glyph = read_glyph(name);
        columns += glyph.columns;
        if (columns > columns_max || size + glyph.shown_size >= sizeof shown) break;
        is_plain &= glyph.is_plain || (name == space && name[1]);
        memcpy(shown + size, name, glyph.shown_size);
        if (shown[size] == '"') shown[size] = '\'';
        size += glyph.shown_size;
    }
    const char *quote = is_plain ? "" : "\"";
    return cn_phrase("%s%.*s%s%s", quote, (int)size, shown, *name ? "..." : "", quote);
}

struct cn_phrase cn_show_mark(uint32_t player)
{
    static const char letters[] = ".XOABCDEFGHIJKLMNPQRSTUVWYZ";
    if (player >= strlen(letters)) return cn_phrase("%" PRIu32, player);
    struct cn_phrase mark;
    mark.text[0] = letters[player];
    mark.text[1] = '\0';
    return mark;
}

void cn_screen_paint(const struct cn_screen *screen, struct cn_buffer *line, uint32_t player,
                     const char *text)
{
    /* Red and yellow first, as in the box. */
    static const int colors[] = {31, 33, 36, 32, 35, 34};
    if (screen->has_color && player) {
        cn_buffer_printf(line, "\x1b[1;%dm%s\x1b[0m", colors[(player - 1) % CN_COUNT_OF(colors)],
                         text);
    } else {
        cn_buffer_add_text(line, text);
    }
}

struct cn_phrase cn_show_count(uint64_t count, const char *noun)
{
    return cn_phrase("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct cn_phrase cn_show_duration(uint64_t ms)
{
    constexpr int SECOND_MS = 1000;
    constexpr int MINUTE_MS = 60 * SECOND_MS;
    constexpr int HOUR_MS = 60 * MINUTE_MS;
    if (ms % SECOND_MS) return cn_phrase("%.10g seconds", (double)ms / SECOND_MS);
    if (ms == 0 || ms % MINUTE_MS) return cn_show_count(ms / SECOND_MS, "second");
    if (ms % HOUR_MS) return cn_show_count(ms / MINUTE_MS, "minute");
    return cn_show_count(ms / HOUR_MS, "hour");
}
