/* Users' text: what is allowed in it, and how it is shown. */
#include <string.h>

#include "core/base/memory.h"
#include "core/room/event.h"
#include "protocol/text.h"
#include "tests/unit/unit.h"

START_TEST(any_script_is_counted_in_characters)
{
    ck_assert_int_eq(cn_text_length(""), 0);
    ck_assert_int_eq(cn_text_length("Zoë 李 مرحبا 😀"), 13);
    ck_assert_int_eq(cn_text_length("👩\u200D💻"), 3);
}

/* Controls of C0 and C1, a line separator, a direction override, and four that are not UTF-8. */
static const char *const unfit[] = {
    "a\tb",         "\x1b[2J",
    "\x7f",         "\xC2\x9B",
    "\xE2\x80\xA8", (const char[]){'\xE2', '\x80', '\xAE', 0},
    "\xC3",         "\xC0\xAF",
    "\xED\xA0\x80", "\xF4\x90\x80\x80",
};

START_TEST(what_could_rearrange_a_screen_is_refused_and_escaped)
{
    ck_assert_int_eq(cn_text_length(unfit[_i]), -1);
    struct cn_excerpt quoted = cn_text_quote(unfit[_i]);
    ck_assert(cn_text_length(quoted.text) > 0 && strstr(quoted.text, "\\x"));
}

START_TEST(a_quotation_cannot_be_closed_from_inside)
{
    struct cn_excerpt quoted = cn_text_quote("é'\\");
    ck_assert_str_eq(quoted.text, "'é\\x27\\x5c'");
}

START_TEST(a_long_quotation_is_cut_between_characters)
{
    char text[4 + 100 * 4 + 1] = "aaaa";
    for (int i = 0; i < 100; i++) memcpy(text + 4 + 4 * i, "😀", 5);
    for (int shift = 0; shift < 4; shift++) {
        struct cn_excerpt quoted = cn_text_quote(text + shift);
        ck_assert(cn_text_length(quoted.text) > 0 && strstr(quoted.text, "😀...'"));
    }
}

START_TEST(room_names_have_a_small_alphabet)
{
    char name[CN_ROOM_NAME_MAX + 2] = {};
    memset(name, 'a', CN_ROOM_NAME_MAX + 1);
    ck_assert(!cn_is_room_name(name) && cn_is_room_name(name + 1));
    ck_assert(cn_is_room_name("a-b_c.9"));
    ck_assert(!cn_is_room_name("") && !cn_is_room_name("a/b") && !cn_is_room_name("é"));
}

START_TEST(only_ascii_is_lowered)
{
    char text[] = "@AZ[É";
    cn_text_lower(text);
    ck_assert_str_eq(text, "@az[É");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_script_is_counted_in_characters);
    tcase_add_loop_test(tests, what_could_rearrange_a_screen_is_refused_and_escaped, 0,
                        CN_COUNT_OF(unfit));
    tcase_add_test(tests, a_quotation_cannot_be_closed_from_inside);
    tcase_add_test(tests, a_long_quotation_is_cut_between_characters);
    tcase_add_test(tests, room_names_have_a_small_alphabet);
    tcase_add_test(tests, only_ascii_is_lowered);
}
