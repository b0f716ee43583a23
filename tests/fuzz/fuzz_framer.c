/* Any bytes must give the same frames however they are cut into reads, in bounded memory. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

static void note(struct cn_buffer *transcript, struct cn_frame frame, size_t line_bytes_max)
{
    if (frame.kind == CN_FRAME_NONE) return;
    if (frame.kind == CN_FRAME_LINE) {
        assert(frame.text.size >= 1 && frame.text.size <= line_bytes_max);
        assert(!memchr(frame.text.data, '\n', frame.text.size));
    }
    bool is_http = frame.text.size && cn_line_is_http(frame.text);
    cn_buffer_printf(transcript, "[%d %d %zu]", frame.kind, is_http, frame.text.size);
    cn_buffer_add(transcript, frame.text.data, frame.text.size);
}

static struct cn_buffer transcribe(struct cn_span stream, size_t line_bytes_max, size_t read_bytes)
{
    struct cn_buffer transcript = {};
    struct cn_framer framer = {.line_bytes_max = line_bytes_max};
    for (size_t taken = 0, size; taken < stream.size; taken += size) {
        /* Each read has a block of its own, so that a look past its end is caught. */
        size = CN_MIN(read_bytes, stream.size - taken);
        char *block = cn_clone(stream.data + taken, size);
        struct cn_span input = {block, size};
        for (struct cn_frame frame; (frame = cn_framer_next(&framer, &input)).kind;)
            note(&transcript, frame, line_bytes_max);
        assert(input.size == 0 && framer.partial.size <= line_bytes_max);
        free(block);
    }
    note(&transcript, cn_framer_end(&framer), line_bytes_max);
    cn_buffer_printf(&transcript, "[%d]", framer.saw_crlf);
    cn_framer_finish(&framer);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    /* A low limit puts lines that are too long within the fuzzer's reach. */
    size_t line_bytes_max = 1 + data[0];
    struct cn_span stream = {(const char *)data + 1, size - 1};

    struct cn_buffer at_once = transcribe(stream, line_bytes_max, SIZE_MAX);
    const size_t read_sizes[] = {1, 2 + size % 13};
    for (size_t i = 0; i < CN_COUNT_OF(read_sizes); i++) {
        struct cn_buffer in_pieces = transcribe(stream, line_bytes_max, read_sizes[i]);
        assert(are_equal(&at_once, &in_pieces));
        cn_buffer_finish(&in_pieces);
    }
    cn_buffer_finish(&at_once);
    return 0;
}
