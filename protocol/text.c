#include "protocol/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Decodes one character of a C string or a span. Returns its size, or a negative number. */
static ssize_t decode(const char *text, size_t size, utf8proc_int32_t *character)
{
    return utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, character);
}

static bool is_control(utf8proc_int32_t character)
{
    const utf8proc_property_t *property = utf8proc_get_property(character);
    switch (property->bidi_class) {
    case UTF8PROC_BIDI_CLASS_LRE:
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_LRO:
    case UTF8PROC_BIDI_CLASS_RLO:
    case UTF8PROC_BIDI_CLASS_PDF:
    case UTF8PROC_BIDI_CLASS_LRI:
    case UTF8PROC_BIDI_CLASS_RLI:
    case UTF8PROC_BIDI_CLASS_FSI:
    case UTF8PROC_BIDI_CLASS_PDI: return true;
    default:
        return property->category == UTF8PROC_CATEGORY_CC ||
               property->category == UTF8PROC_CATEGORY_ZL ||
               property->category == UTF8PROC_CATEGORY_ZP;
    }
}

bool cn_text_is_utf8(const char *text, size_t size)
{
    for (ssize_t used; size; text += used, size -= (size_t)used) {
        used = decode(text, size, &(utf8proc_int32_t){});
        if (used < 0) return false;
    }
    return true;
}

ssize_t cn_text_length(const char *text)
{
    ssize_t length = 0;
    for (const char *end = text + strlen(text); text < end; length++) {
        utf8proc_int32_t character;
        ssize_t used = decode(text, (size_t)(end - text), &character);
        if (used < 0 || is_control(character)) return -1;
        text += used;
    }
    return length;
}

void cn_text_lower(char *text)
{
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z') *text = (char)(*text - 'A' + 'a');
}

bool cn_text_to_whole(const char *text, int64_t min, int64_t max, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && end > text && !*end && min <= *number && *number <= max;
}

struct cn_excerpt cn_text_quote(const char *text)
{
    struct cn_excerpt excerpt = {"'"};
    char *out = excerpt.text + 1, *limit = excerpt.text + sizeof excerpt.text - sizeof "\\xff...'";
    const char *end = text + strlen(text);
    while (text < end && out < limit) {
        utf8proc_int32_t character;
        ssize_t used = decode(text, (size_t)(end - text), &character);
        if (used < 0 || is_control(character) || character == '\'' || character == '\\') {
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        } else {
            out = mempcpy(out, text, (size_t)used);
            text += used;
        }
    }
    sprintf(out, "%s'", text < end ? "..." : "");
    return excerpt;
}
