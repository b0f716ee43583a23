/* A typed line: the keys that edited it, and the words that it is made of. */
#ifndef CN_PROTOCOL_TYPED_LINE_H
#define CN_PROTOCOL_TYPED_LINE_H
#include <cJSON.h>

#include "protocol/framer.h"

/* What the typist meant, as a C string in `text`. Backspace erases a character, Ctrl-U and Ctrl-C
 * erase all, and arrow and function keys leave no trace. Tabs become spaces. */
char *cn_line_edit(struct cn_span keys, struct cn_buffer *text);

/* Cuts the next word off the front of `*line`, or returns null. Double quotes keep spaces in it. */
char *cn_line_word(char **line);

/* Cuts off all that is left, or returns null if that is nothing. */
char *cn_line_rest(char **line);

bool cn_word_is_integer(const char *word);

/* A number if the word is a decimal one. Otherwise a string, for the request's reader to refuse. */
cJSON *cn_word_to_number(const char *word);

/* Finds which of several words a misspelt one is nearest to. */
struct cn_guess {
    const char *typed;
    const char *best; /* Null while none is near. */
    size_t slips;
};

/* Considers `known`, and whether it makes `meaning` the best guess. */
void cn_guess_consider(struct cn_guess *guess, const char *known, const char *meaning);
#endif
