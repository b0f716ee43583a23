/* Lines and telnet's commands, with the input cut into reads of every size. */
#include "core/base/memory.h"
#include "protocol/framer.h"
#include "tests/unit/unit.h"

#define SPAN(literal) {literal, sizeof(literal) - 1}

static void note(struct cn_buffer *out, struct cn_frame frame)
{
    static const char *const labels[] = {
        [CN_FRAME_LINE] = "",        [CN_FRAME_TOO_LONG] = "long:", [CN_FRAME_ANSWER] = "answer:",
        [CN_FRAME_INTERRUPT] = "^C", [CN_FRAME_HANG_UP] = "^D",
    };
    if (frame.kind == CN_FRAME_NONE) return;
    cn_buffer_printf(out, "<%s", labels[frame.kind]);
    cn_buffer_add(out, frame.text.data, frame.text.size);
    cn_buffer_add_text(out, ">");
}

/* Under a limit of 8 bytes a line. */
static const struct {
    struct cn_span input;
    const char *frames;
} cases[] = {
    {SPAN("a\nb\r\nc\r\0d\r\0\r\ne"), "<a><b><c><d><e>"},
    {SPAN("\n \t\r\n\n a b\t\n"), "<a b>"},
    {SPAN("\xEF\xBB\xBF{}\n\xEF\xBB\xBF\n"), "<{}>"},
    {SPAN("a\rb\n"), "<a\rb>"},
    {SPAN("12345678\n12345678\r\n"), "<12345678><12345678>"},
    {SPAN("123456789 and on\nnext\n"), "<long:123456789><next>"},
    {SPAN("123456789 and on"), "<long:123456789>"},
    {SPAN("\xFF\xF4\xFF\xFD\x06"
          "3\r\n"),
     "<^C><answer:\xFF\xFC\x06><3>"},
    {SPAN("a\xFF\xFB\x1F"
          "b\xFF\xFC\x01\xFF\xFE\x01\xFF\xED"
          "c\n"),
     "<answer:\xFF\xFE\x1F><abc>"},
    {SPAN("a\xFF\xFA\x1F\n\xFF\xFF\xF0\xFF\xF0"
          "b\n"),
     "<ab>"},
    {SPAN("a\xFF\xFF\n\xFFz\xFF\nb\n"), "<a\xFF><\xFFz\xFF><b>"},
    {SPAN("\x04"
          "a\x04"
          "b\n"),
     "<^D><ab>"},
};

START_TEST(frames_do_not_depend_on_how_reads_fall)
{
    struct cn_span stream = cases[_i].input;
    for (size_t read_bytes = 1; read_bytes <= stream.size; read_bytes++) {
        struct cn_framer framer = {.line_bytes_max = 8};
        struct cn_buffer frames = {};
        for (size_t taken = 0; taken < stream.size; taken += read_bytes) {
            struct cn_span input = {stream.data + taken, CN_MIN(read_bytes, stream.size - taken)};
            for (struct cn_frame frame; (frame = cn_framer_next(&framer, &input)).kind;)
                note(&frames, frame);
        }
        note(&frames, cn_framer_end(&framer));
        ck_assert_str_eq(cn_buffer_text(&frames), cases[_i].frames);
        cn_buffer_finish(&frames);
        cn_framer_finish(&framer);
    }
}

START_TEST(a_request_may_be_16_kib_and_no_more)
{
    static char line[16384 + 2];
    memset(line, 'x', sizeof line);
    line[16384 + _i] = '\n';
    struct cn_framer framer = {};
    struct cn_frame frame = cn_framer_next(&framer, &(struct cn_span){line, sizeof line});
    ck_assert_int_eq(frame.kind, _i ? CN_FRAME_TOO_LONG : CN_FRAME_LINE);
    cn_framer_finish(&framer);
}

START_TEST(it_notes_cr_lf_and_holds_no_memory_between_lines)
{
    struct cn_framer framer = {};
    struct cn_span input = SPAN("a\nb\r\n");
    cn_framer_next(&framer, &input);
    ck_assert(!framer.saw_crlf);
    while (cn_framer_next(&framer, &input).kind) continue;
    ck_assert(framer.saw_crlf && !framer.partial.data);
}

START_TEST(http_is_told_from_typed_commands)
{
    const struct cn_span http[] = {SPAN("POST / HTTP/1.1"), SPAN("OPTIONS * HTTP/1.1"),
                                   SPAN("GET http://a/ HTTP/1.1"), SPAN("hOsT: a")};
    const struct cn_span others[] = {SPAN("JOIN r1"), SPAN("say /me"),    SPAN("GET"),
                                     SPAN("{}"),      SPAN("LOGIN /a+b"), SPAN("JOIN HTTP-FANS")};
    for (size_t i = 0; i < CN_COUNT_OF(http); i++) ck_assert(cn_line_is_http(http[i]));
    for (size_t i = 0; i < CN_COUNT_OF(others); i++) ck_assert(!cn_line_is_http(others[i]));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, frames_do_not_depend_on_how_reads_fall, 0, CN_COUNT_OF(cases));
    tcase_add_loop_test(tests, a_request_may_be_16_kib_and_no_more, 0, 2);
    tcase_add_test(tests, it_notes_cr_lf_and_holds_no_memory_between_lines);
    tcase_add_test(tests, http_is_told_from_typed_commands);
}
