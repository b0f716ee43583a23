/* Lines for a person's terminal: at most 79 columns, in ASCII but for other people's words.
 *
 * Those words cannot pass for the server's. No line begins with them, a name that is more than two
 * plain words is quoted, and every line of chat begins with '>'. */
#ifndef CN_PROTOCOL_TYPED_SCREEN_H
#define CN_PROTOCOL_TYPED_SCREEN_H
#include "core/room/event.h"

/* One short of a terminal's size each way, which leaves the cursor a place. */
constexpr int CN_SCREEN_COLUMNS = 79;
constexpr int CN_SCREEN_LINES = 23;

struct cn_screen {
    struct cn_buffer *out;
    bool wants_crlf;
    bool has_color;
    const char *heading; /* A room to be named before the next line, if there is one. Or null. */
};

/* A short text, returned by value. */
struct cn_phrase {
    char text[CN_NAME_BYTES_MAX + 64];
};

[[gnu::format(printf, 1, 2)]]
struct cn_phrase cn_phrase(const char *format, ...);

/* One line, as it is but for spaces at its end. */
[[gnu::format(printf, 2, 3)]]
void cn_screen_line(struct cn_screen *screen, const char *format, ...);

/* Sentences, wrapped between words. */
[[gnu::format(printf, 2, 3)]]
void cn_screen_say(struct cn_screen *screen, const char *format, ...);

/* A command to be copied, after the words that lead to it. It is never broken. */
void cn_screen_command(struct cn_screen *screen, const char *lead, const char *command);

void cn_screen_chat(struct cn_screen *screen, const char *speaker, const char *text);

/* The most columns that a terminal may give the text. They differ over symbols. */
size_t cn_text_columns(const char *text);

/* A name as it is shown: quoted unless it is a plain word or two, and cut to
 * about `columns_max`. */
struct cn_phrase cn_show_name(const char *name, size_t columns_max);

/* A player's pieces: X, O, the other capitals, and from the 27th on, the player's number. */
struct cn_phrase cn_show_mark(uint32_t player);

/* Appends `text`, in the player's colour if the screen has any. */
void cn_screen_paint(const struct cn_screen *screen, struct cn_buffer *line, uint32_t player,
                     const char *text);

/* "1 move" or "2 moves", for a noun that takes an s. */
struct cn_phrase cn_show_count(uint64_t count, const char *noun);
struct cn_phrase cn_show_duration(uint64_t ms);
#endif
