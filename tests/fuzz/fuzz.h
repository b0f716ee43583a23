/* What the fuzz targets share. */
#ifndef CN_TESTS_FUZZ_FUZZ_H
#define CN_TESTS_FUZZ_FUZZ_H
#include <assert.h>

#include "protocol/json_read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline struct cn_span span_of(const struct cn_buffer *buffer)
{
    return (struct cn_span){buffer->data, buffer->size};
}

static inline bool are_equal(const struct cn_buffer *a, const struct cn_buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

/* The caller deletes the tree. */
static inline cJSON *assert_one_json_line(const struct cn_buffer *line)
{
    assert(memchr(line->data, '\n', line->size) == line->data + line->size - 1);
    cJSON *tree;
    bool is_json = cn_json_parse(span_of(line), &tree, &(struct cn_refusal){});
    assert(is_json && cJSON_IsObject(tree));
    return tree;
}
#endif
