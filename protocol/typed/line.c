#include "protocol/typed/line.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "core/base/memory.h"

enum { CTRL_C = 0x03, BACKSPACE = 0x08, CTRL_U = 0x15, ESCAPE = 0x1b, DELETE = 0x7f };
constexpr int GUESSED_LENGTH_MAX = 16;

static const char digits[] = "0123456789";

/* Where the key that begins with the escape at `keys.data[at]` has its last byte (ECMA-48). */
static size_t end_of_escape(struct cn_span keys, size_t at)
{
    if (at + 1 == keys.size || (keys.data[at + 1] != '[' && keys.data[at + 1] != 'O')) return at;
    at += 2;
    while (at < keys.size && keys.data[at] >= ' ' && keys.data[at] < '@') at++;
    return at;
}

static void erase_character(struct cn_buffer *text)
{
    while (text->size) {
        bool is_continuation = (text->data[--text->size] & 0xc0) == 0x80;
        if (!is_continuation) break;
    }
}

char *cn_line_edit(struct cn_span keys, struct cn_buffer *text)
{
    text->size = 0;
    for (size_t at = 0; at < keys.size; at++) {
        switch (keys.data[at]) {
        case '\0': break;
        case '\t': cn_buffer_add_text(text, " "); break;
        case ESCAPE: at = end_of_escape(keys, at); break;
        case BACKSPACE:
        case DELETE: erase_character(text); break;
        case CTRL_C:
        case CTRL_U: text->size = 0; break;
        default: cn_buffer_add(text, &keys.data[at], 1);
        }
    }
    while (text->size && text->data[text->size - 1] == ' ') text->size--;
    char *line = cn_buffer_text(text);
    return line + strspn(line, " ");
}

char *cn_line_word(char **line)
{
    char *word = *line, *from = word, *to = word;
    if (!*word) return nullptr;
    for (bool is_quoted = false; *from && (is_quoted || *from != ' '); from++) {
        if (*from == '"')
            is_quoted = !is_quoted;
        else
            *to++ = *from;
    }
    *line = from + strspn(from, " ");
    *to = '\0';
    return word;
}

char *cn_line_rest(char **line)
{
    char *rest = *line;
    *line += strlen(rest);
    return *rest ? rest : nullptr;
}

/* What follows the sign and digits that `word` begins with, or null if it has no digit. */
static const char *after_integer(const char *word)
{
    word += *word == '-' || *word == '+';
    size_t length = strspn(word, digits);
    return length ? word + length : nullptr;
}

bool cn_word_is_integer(const char *word)
{
    const char *end = after_integer(word);
    return end && !*end;
}

cJSON *cn_word_to_number(const char *word)
{
    const char *end = after_integer(word);
    if (end && *end == '.') end += 1 + strspn(end + 1, digits);
    return cn_must(end && !*end ? cJSON_CreateNumber(strtod(word, nullptr))
                                : cJSON_CreateString(word));
}

static bool is_same_letter(char typed, char known)
{
    return tolower((unsigned char)typed) == known;
}

/* Letters added, dropped, changed or swapped: the optimal string alignment distance. */
static size_t count_slips(const char *typed, size_t typed_length, const char *known)
{
    size_t known_length = strnlen(known, GUESSED_LENGTH_MAX);
    size_t slips[GUESSED_LENGTH_MAX + 1][GUESSED_LENGTH_MAX + 1] = {};
    for (size_t i = 0; i <= typed_length; i++) slips[i][0] = i;
    for (size_t j = 0; j <= known_length; j++) slips[0][j] = j;
    for (size_t i = 1; i <= typed_length; i++) {
        for (size_t j = 1; j <= known_length; j++) {
            size_t least = slips[i - 1][j - 1] + !is_same_letter(typed[i - 1], known[j - 1]);
            least = CN_MIN(least, CN_MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            bool is_swap = i > 1 && j > 1 && is_same_letter(typed[i - 1], known[j - 2]) &&
                           is_same_letter(typed[i - 2], known[j - 1]);
            slips[i][j] = is_swap ? CN_MIN(least, slips[i - 2][j - 2] + 1) : least;
        }
    }
    return slips[typed_length][known_length];
}

void cn_guess_consider(struct cn_guess *guess, const char *known, const char *meaning)
{
    size_t length = strlen(guess->typed);
    if (length == 0 || length > GUESSED_LENGTH_MAX) return;
    size_t slips = count_slips(guess->typed, length, known);
    bool is_beginning = strncasecmp(guess->typed, known, length) == 0;
    if (is_beginning) slips = CN_MIN(slips, 1);
    bool is_near = is_beginning || slips <= CN_MIN((length + 1) / 3, 2);
    if (!is_near || (guess->best && slips >= guess->slips)) return;
    guess->best = meaning;
    guess->slips = slips;
}
