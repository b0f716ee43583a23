/* Any input must get the same answers however it is cut into reads, and errors that are
 * plain text. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/judge/judge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* All that the judge says of the input. The caller frees it. */
static char *transcribe(const uint8_t *data, size_t size, size_t read_bytes_max)
{
    char *text;
    size_t text_bytes;
    FILE *out = open_memstream(&text, &text_bytes);
    struct cn_judge *judge = cn_judge_create(CN_JUDGE_BY_HEADER, read_bytes_max);
    assert(out && judge);

    enum cn_judge_status status = CN_JUDGE_HUNGRY;
    for (size_t taken = 0; status == CN_JUDGE_HUNGRY;) {
        size_t bytes_max;
        char *space = cn_judge_space(judge, &bytes_max);
        assert(bytes_max > 0);
        size_t bytes = smaller(smaller(bytes_max, read_bytes_max), size - taken);
        memcpy(space, data + taken, bytes);
        taken += bytes;
        struct cn_verdicts verdicts;
        status = cn_judge_feed(judge, bytes, &verdicts);
        fwrite(verdicts.text, 1, verdicts.bytes, out);
    }

    const char *error = cn_judge_error(judge);
    assert((status == CN_JUDGE_DONE) == (*error == '\0'));
    for (const char *at = error; *at; at++) assert(*at >= ' ' && *at <= '~');
    fputs(error, out);
    fclose(out);
    cn_judge_destroy(judge);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *at_once = transcribe(data, size, SIZE_MAX);
    char *in_pieces = transcribe(data, size, 1 + size % 7);
    assert(strcmp(at_once, in_pieces) == 0);
    free(at_once);
    free(in_pieces);
    return 0;
}
