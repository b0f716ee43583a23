/* Users' text: what is allowed in it, and how to show it safely. */
#ifndef CN_PROTOCOL_TEXT_H
#define CN_PROTOCOL_TEXT_H
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

bool cn_text_is_utf8(const char *text, size_t size);

/* The number of characters, or -1 unless it is UTF-8 with no control character. Line separators
 * and overrides of writing direction count as controls, since they too rearrange a screen. */
ssize_t cn_text_length(const char *text);

void cn_text_lower(char *text); /* ASCII letters only. */

/* False unless the text is one decimal number, from `min` to `max`. */
[[nodiscard]] bool cn_text_to_whole(const char *text, int64_t min, int64_t max, int64_t *number);

struct cn_excerpt {
    char text[160];
};

/* The start of any text, in quotes and with all that could mislead escaped: for a message
 * or log. */
struct cn_excerpt cn_text_quote(const char *text);
#endif
