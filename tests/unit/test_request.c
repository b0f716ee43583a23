/* Requests and rules from JSON. Here ` stands for ", to spare the backslashes. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/reply.h"
#include "tests/unit/unit.h"

static struct cn_request request;
static struct cn_refusal refusal;
static struct cn_buffer out;

static void tear_down()
{
    cn_request_finish(&request);
    cn_buffer_finish(&out);
}

static void replace(char *text, char from, char to)
{
    while ((text = strchr(text, from))) *text = to;
}

static bool parse_span(struct cn_span line)
{
    cn_request_finish(&request);
    return cn_request_parse(line, &request, &refusal);
}

static bool parse(const char *text)
{
    char *line = cn_clone_text(text);
    replace(line, '`', '"');
    bool is_taken = parse_span((struct cn_span){line, strlen(line)});
    free(line);
    return is_taken;
}

static bool parse_rules(const char *members)
{
    char line[8192];
    snprintf(line, sizeof line, "{`type`:`join`,`room`:`r`,`rules`:{%s}}", members);
    return parse(line);
}

static const char *written()
{
    replace(cn_buffer_text(&out), '"', '`');
    return out.data;
}

static void assert_refusal(const char *code, const char *cause)
{
    ck_assert_str_eq(cn_error_code(refusal.error), code);
    ck_assert_msg(strstr(refusal.message, cause), "'%s' does not say '%s'", refusal.message, cause);
}

START_TEST(keys_and_keywords_take_any_case_and_null_is_absent)
{
    ck_assert(parse("{`TYPE`:`Offer`,`Room`:`R-1`,`what`:`UNDO`,`id`:null}"));
    ck_assert(request.kind == CN_REQUEST_OFFER && request.offer == CN_OFFER_UNDO);
    ck_assert_str_eq(request.room, "r-1");
    ck_assert(!request.id.is_given);
}

START_TEST(an_insert_keeps_every_digit)
{
    ck_assert(parse("{`type`:`insert`,`col`:-9007199254740991,`after`:3.0,`player`:2147483647}"));
    ck_assert_int_eq(request.move.col, -9007199254740991);
    ck_assert(request.move.has_after && request.move.after == 3);
    ck_assert_uint_eq(request.move.as_player, 2147483647);
}

START_TEST(what_is_left_out_has_its_default)
{
    ck_assert(parse("{`type`:`bot`}") && request.level == CN_LEVEL_NORMAL);
    ck_assert(parse("{`type`:`rooms`}") && request.limit == CN_LISTING_DEFAULT);
    ck_assert(parse("{`type`:`rooms`,`limit`:1e9,`after`:`B`}") && request.limit == CN_LISTING_MAX);
    ck_assert_str_eq(request.after_room, "b");
}

static const struct {
    const char *line, *code, *cause;
} bad_requests[] = {
    {"{`type`:`ping`", "bad_json", "not JSON"},
    {"{`type`:`ping`}{}", "bad_json", "byte 16"},
    {"{`type`:`chat`,`text`:`\xC3`}", "bad_json", "UTF-8"},
    {"{`type`:\x01`ping`}", "bad_json", "0x01"},
    {"{`type`:`chat`,`text`:`\\uZZZZ`}", "bad_json", "hex"},
    {"{`type\\u0000x`:`ping`}", "bad_request", "\\u0000"},
    {"[1]", "bad_request", "object"},
    {"{`type`:7}", "bad_request", "needs a type"},
    {"{`type`:`mo\\u001bve`}", "unknown_type", "'mo\\x1bve'"},
    {"{`type`:`join`,`pasword`:`x`}", "bad_request", "'pasword'"},
    {"{`type`:`ping`,`col`:1}", "bad_request", "'col'"},
    {"{`type`:`insert`,`col`:1,`COL`:null}", "bad_request", "repeated"},
    {"{`type`:`insert`}", "bad_request", "needs col"},
    {"{`type`:`insert`,`col`:3.5}", "bad_request", "whole"},
    {"{`type`:`insert`,`col`:`3`}", "bad_request", "whole"},
    {"{`type`:`insert`,`col`:9007199254740992}", "bad_column", "9007199254740991"},
    {"{`type`:`insert`,`col`:-1e400}", "bad_column", "9007199254740991"},
    {"{`type`:`insert`,`col`:1,`player`:0}", "bad_request", "player"},
    {"{`type`:`insert`,`col`:1,`after`:-1}", "bad_request", "after"},
    {"{`type`:`ping`,`id`:1.5}", "bad_request", "id"},
    {"{`type`:`join`,`room`:`a b`}", "bad_request", "room"},
    {"{`type`:`join`,`name`:``}", "bad_request", "1 to 32"},
    {"{`type`:`join`,`name`:`a\\u009b`}", "bad_request", "control"},
    {"{`type`:`join`,`room`:`r`,`password`:``}", "bad_request", "password"},
    {"{`type`:`join`,`room`:`r`,`spectate`:1}", "bad_request", "true or false"},
    {"{`type`:`join`,`room`:`r`,`spectate`:true,`token`:`t`}", "bad_request", "token or spectate"},
    {"{`type`:`join`,`token`:`t`}", "bad_request", "token needs a room"},
    {"{`type`:`offer`,`what`:`tea`}", "bad_request", "draw, undo or rematch"},
    {"{`type`:`hello`,`timeout`:0}", "bad_request", "timeout"},
};

START_TEST(a_bad_request_is_refused_with_its_cause)
{
    ck_assert(!parse(bad_requests[_i].line));
    assert_refusal(bad_requests[_i].code, bad_requests[_i].cause);
}

START_TEST(a_refusal_echoes_the_id_and_the_room)
{
    ck_assert(!parse("{`type`:`insert`,`id`:`a\\`\\n`,`room`:`R`}"));
    cn_reply_write(
        &out, &(struct cn_reply){CN_REPLY_ERROR, request.id, request.room, .refusal = &refusal});
    ck_assert_str_eq(written(), "{`type`:`error`,`id`:`a\\`\\n`,`room`:`r`,`code`:`bad_request`,"
                                "`message`:`insert needs col: add it`}\n");
}

START_TEST(a_name_is_measured_in_characters)
{
    cn_buffer_add_text(&out, "{`type`:`hello`,`name`:`");
    for (int i = 0; i < 32 + _i; i++) cn_buffer_add_text(&out, "😀");
    cn_buffer_add_text(&out, "`}");
    ck_assert(parse(cn_buffer_text(&out)) == !_i);
}

static const struct {
    const char *members, *cause;
} bad_rules[] = {
    {"`n`:0", "n must"},
    {"`cols`:1000001", "cols must"},
    {"`seats`:101", "2 to 100"},
    {"`diagonal`:true", "'diagonal'"},
    {"`mode`:`solo`", "match or open"},
    {"`grace`:604801", "a week"},
    {"`clock`:60", "object"},
    {"`clock`:{`increment`:1}", "initial"},
    {"`clock`:{`per_move`:1,`initial`:1}", "either"},
    {"`clock`:{`per_move`:0.0001}", "0.001"},
    {"`opening`:[1,`2`]", "whole"},
    {"`mode`:`open`,`seats`:2", "no seats"},
};

START_TEST(a_bad_rule_is_refused_with_its_cause)
{
    ck_assert(!parse_rules(bad_rules[_i].members));
    assert_refusal("bad_request", bad_rules[_i].cause);
}

static const struct {
    const char *members;
    enum cn_error error;
} fitting_rules[] = {
    {"`n`:7,`rows`:6,`cols`:7", CN_OK},
    {"`n`:8,`rows`:6,`cols`:7", CN_ERR_N_TOO_LARGE},
    {"`n`:8,`rows`:6", CN_OK},
    {"`cols`:7,`opening`:[7]", CN_ERR_OPENING_ILLEGAL},
    {"`rows`:1,`opening`:[0,0]", CN_ERR_OPENING_ILLEGAL},
    {"`n`:2,`opening`:[0,5,1]", CN_ERR_OPENING_ENDS_GAME},
    {"`n`:2,`seats`:3,`opening`:[0,5,1]", CN_OK},
    {"`n`:2,`rows`:1,`cols`:2,`opening`:[0,1]", CN_ERR_OPENING_ENDS_GAME},
    {"`max_moves`:1,`opening`:[0]", CN_ERR_OPENING_ENDS_GAME},
};

START_TEST(rules_must_fit_together)
{
    ck_assert(parse_rules(fitting_rules[_i].members));
    ck_assert_int_eq(cn_rules_check(&request.asked.rules), fitting_rules[_i].error);
}

START_TEST(every_rule_in_force_is_written)
{
    ck_assert(parse_rules("`opening`:[-3],`cols`:9,`clock`:{`initial`:60.25},`grace`:0.5"));
    cn_buffer_add_text(&out, "{");
    cn_rules_put(&out, &request.asked.rules);
    ck_assert_str_eq(written(), "{`rules`:{`n`:4,`cols`:9,`diagonals`:true,`mode`:`match`,"
                                "`max_moves`:5000000,`grace`:0.5,`seats`:2,"
                                "`clock`:{`initial`:60.25,`increment`:0},`opening`:[-3]}");
}

START_TEST(only_the_rules_that_are_given_must_agree)
{
    struct cn_rules room = cn_default_rules;
    room.n = 5;
    ck_assert(parse_rules("`seats`:2,`opening`:[]") &&
              cn_rules_agree(&request.asked, &room, &refusal));
    ck_assert(parse_rules("`n`:4") && !cn_rules_agree(&request.asked, &room, &refusal));
    assert_refusal("rules_mismatch", "n differs, being 5");
    ck_assert(parse_rules("`rows`:6") && !cn_rules_agree(&request.asked, &room, &refusal));
    assert_refusal("rules_mismatch", "rows differs, being unset");
}

START_TEST(whole_numbers_are_written_digit_for_digit)
{
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
        const int64_t numbers[] = {power - 1, power, -power, INT64_MAX / power, INT64_MIN / power};
        for (size_t i = 0; i < CN_COUNT_OF(numbers); i++) {
            char digits[32];
            snprintf(digits, sizeof digits, "%lld", (long long)numbers[i]);
            out.size = 0;
            cn_json_put_digits(&out, numbers[i]);
            ck_assert_str_eq(written(), digits);
        }
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, nullptr, tear_down);
    tcase_add_test(tests, keys_and_keywords_take_any_case_and_null_is_absent);
    tcase_add_test(tests, an_insert_keeps_every_digit);
    tcase_add_test(tests, what_is_left_out_has_its_default);
    tcase_add_loop_test(tests, a_bad_request_is_refused_with_its_cause, 0,
                        CN_COUNT_OF(bad_requests));
    tcase_add_test(tests, a_refusal_echoes_the_id_and_the_room);
    tcase_add_loop_test(tests, a_name_is_measured_in_characters, 0, 2);
    tcase_add_loop_test(tests, a_bad_rule_is_refused_with_its_cause, 0, CN_COUNT_OF(bad_rules));
    tcase_add_loop_test(tests, rules_must_fit_together, 0, CN_COUNT_OF(fitting_rules));
    tcase_add_test(tests, every_rule_in_force_is_written);
    tcase_add_test(tests, only_the_rules_that_are_given_must_agree);
    tcase_add_test(tests, whole_numbers_are_written_digit_for_digit);
}
