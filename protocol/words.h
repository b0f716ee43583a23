/* The protocol's keywords, in lists that are indexed by the core's enums. */
#ifndef CN_PROTOCOL_WORDS_H
#define CN_PROTOCOL_WORDS_H
#include "core/base/buffer.h"
#include "core/base/memory.h"

struct cn_words {
    const char *const *list; /* Null where a value has no word. */
    int count;
};

#define CN_WORDS(array) {array, CN_COUNT_OF(array)}

extern const struct cn_words cn_event_words, cn_level_words, cn_mode_words, cn_offer_words,
    cn_phase_words, cn_reason_words, cn_status_words;

/* The index of `word` in any letter case, or -1. */
int cn_words_find(const struct cn_words *words, const char *word);

/* Appends those whose bits are in `mask`, as "draw, undo or rematch". */
void cn_words_join(struct cn_buffer *out, const struct cn_words *words, unsigned mask);
#endif
