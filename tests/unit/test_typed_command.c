/* Typed lines become the requests that their JSON would. */
#include "protocol/typed/answer.h"
#include "protocol/typed/command.h"
#include "protocol/typed/line.h"
#include "tests/unit/unit.h"

static struct cn_buffer text, output;
static struct cn_screen screen = {.out = &output};

static void free_buffers()
{
    cn_buffer_finish(&text);
    cn_buffer_finish(&output);
}

static struct cn_span span_of(const char *keys)
{
    return (struct cn_span){keys, strlen(keys)};
}

static struct cn_command read_command(const char *keys)
{
    struct cn_command command;
    struct cn_refusal refusal = {};
    bool is_read = cn_command_read(cn_line_edit(span_of(keys), &text), "r", &command, &refusal);
    ck_assert_msg(is_read, "%s: %s", keys, refusal.message);
    return command;
}

static const char *const edits[][2] = {
    {"plax\by", "play"},
    {"plax\x7fy", "play"},
    {"\b\b3", "3"},
    {"say 你好\b!", "say 你!"},
    {"\x1b[A\x1b[B3\x1bOD", "3"},
    {"\x1b[1;5C\x1b[3~3", "3"},
    {"3\x1b", "3"},
    {"3\x1b[", "3"},
    {"resign\x15 say\thi ", "say hi"},
    {"resign\003", ""},
};

START_TEST(editing_keys_leave_what_was_meant)
{
    ck_assert_str_eq(cn_line_edit(span_of(edits[_i][0]), &text), edits[_i][1]);
}

/* With ' for ", and without `id`. */
static const char *const requests[][2] = {
    {"3", "{'type':'insert','room':'r','col':3}"},
    {"INSERT -1000000000", "{'type':'insert','room':'r','col':-1000000000}"},
    {"+3  7", "{'type':'insert','room':'r','col':3,'player':7}"},
    {"play", "{'type':'join'}"},
    {"Play CLASSIC", "{'type':'join','rules':{'rows':6,'cols':7}}"},
    {"play classic cols=9", "{'type':'join','rules':{'rows':6,'cols':9}}"},
    {"play N=5 seats=3 diagonals=NO",
     "{'type':'join','rules':{'n':5,'seats':3,'diagonals':false}}"},
    {"play clock=60+2", "{'type':'join','rules':{'clock':{'initial':60,'increment':2}}}"},
    {"play clock=90", "{'type':'join','rules':{'clock':{'initial':90}}}"},
    {"play clock=0.5/move", "{'type':'join','rules':{'clock':{'per_move':0.5}}}"},
    {"play opening=3,-3 grace=9", "{'type':'join','rules':{'opening':[3,-3],'grace':9}}"},
    {"join 12", "{'type':'join','room':'12'}"},
    {"join a open", "{'type':'join','room':'a','rules':{'mode':'open'}}"},
    {"join a password=007", "{'type':'join','room':'a','password':'007'}"},
    {"join a password=\"B c=d\"", "{'type':'join','room':'a','password':'B c=d'}"},
    {"watch a", "{'type':'join','room':'a','spectate':true}"},
    {"resume a 0123", "{'type':'join','room':'a','token':'0123'}"},
    {"bot", "{'type':'bot','room':'r'}"},
    {"bot hard", "{'type':'bot','room':'r','level':'hard'}"},
    {"say Good  game!", "{'type':'chat','room':'r','text':'Good  game!'}"},
    {"draw", "{'type':'offer','room':'r','what':'draw'}"},
    {"UNDO", "{'type':'offer','room':'r','what':'undo'}"},
    {"rematch", "{'type':'offer','room':'r','what':'rematch'}"},
    {"resign", "{'type':'resign','room':'r'}"},
    {"leave", "{'type':'leave','room':'r'}"},
    {"name Ann Lee", "{'type':'hello','name':'Ann Lee'}"},
    {"login Open Sesame", "{'type':'hello','password':'Open Sesame'}"},
    {"rooms m", "{'type':'rooms','after':'m','limit':10}"},
};

START_TEST(a_command_makes_its_request)
{
    cn_buffer_add_text(&output, requests[_i][1]);
    for (char *quote; (quote = strchr(cn_buffer_text(&output), '\''));) *quote = '"';
    cJSON *expected = cJSON_Parse(output.data);

    struct cn_command command = read_command(requests[_i][0]);
    cJSON_AddStringToObject(expected, "id", command.name);
    ck_assert_msg(cJSON_Compare(command.request, expected, true), "%s gave %s", requests[_i][0],
                  cJSON_PrintUnformatted(command.request));
    struct cn_request request;
    ck_assert(cn_request_read(command.request, &request, &(struct cn_refusal){}));
    cn_request_finish(&request);
    cJSON_Delete(expected);
}

START_TEST(some_commands_concern_only_the_screen)
{
    ck_assert(!read_command("board").spot.has_col);
    struct cn_spot spot = read_command("board -9007199254740991 40").spot;
    ck_assert(spot.has_col && spot.has_row);
    ck_assert_int_eq(spot.col, -CN_WHOLE_MAX);
    ck_assert_uint_eq(spot.row, 40);
    ck_assert(read_command("color ON").has_color);
    ck_assert(!read_command("colour off").has_color);
    ck_assert_int_eq(read_command("help me").action, CN_ACTION_HELP);
    ck_assert_int_eq(read_command("exit").action, CN_ACTION_QUIT);
}

/* The error as it is shown, on one line. */
static const char *word_error(const struct cn_refusal *refusal, const char *command)
{
    struct cn_reply reply = {CN_REPLY_ERROR, {.text = command}, "r", .refusal = refusal};
    cn_answer_write(&screen, &reply);
    for (char *end; (end = strchr(cn_buffer_text(&output), '\n'));) *end = ' ';
    return output.data;
}

static const char *const mistakes[][2] = {
    {"paly", "Did you mean \"play [OPTION...]\"?"},
    {"xyzzy", "'xyzzy' is neither a command nor a column's number. Type \"help\""},
    {"3.5", "neither a command nor"},
    {"insert 3.5", "col must be a whole number. Type \"insert COL [PLAYER]\""},
    {"insert 0x10", "col must be a whole number"},
    {"insert nan", "col must be a whole number"},
    {"9007199254740993", "col must lie within"},
    {"join", "join needs ROOM after it. Type \"join ROOM [OPTION...]\""},
    {"join a/b", "room must be 1 to 64 letters"},
    {"join a pasword=x", "the nearest is password=WORD"},
    {"join a n", "written like n=5"},
    {"join a classic=no", "written like classic"},
    {"join a diagonals=maybe", "written like diagonals=no"},
    {"join a clock=1+x", "written like clock=60+2"},
    {"join a n=0", "n must be a whole number from 1"},
    {"join a n=4 n=5", "'n' is repeated"},
    {"play bot", "Type \"play\" and then \"bot\""},
    {"play password=x", "\"join ROOM [OPTION...]\""},
    {"bot evil", "level must be easy, normal or hard"},
    {"resign now", "resign has no use for 'now'"},
    {"say", "say needs TEXT"},
    {"say \a", "no control character"},
    {"board left", "col must be a whole number"},
    {"board 0 -1", "row must be a whole number"},
    {"color", "color needs on|off"},
    {"color red", "color must be on or off"},
};

START_TEST(a_mistake_is_named)
{
    struct cn_command command;
    struct cn_refusal refusal;
    if (cn_command_read(cn_line_edit(span_of(mistakes[_i][0]), &text), "r", &command, &refusal)) {
        struct cn_request request;
        ck_assert(!cn_request_read(command.request, &request, &refusal));
        cn_request_finish(&request);
    }
    const char *shown = word_error(&refusal, command.name);
    ck_assert_msg(strstr(shown, mistakes[_i][1]), "%s got: %s", mistakes[_i][0], shown);
}

START_TEST(every_error_says_what_to_do_in_typed_terms)
{
    struct cn_refusal refusal;
    cn_refuse(&refusal, _i);
    const char *shown = word_error(&refusal, "join");
    bool is_the_hosts = strcmp(cn_error_code(_i), "server_full") == 0 ||
                        strcmp(cn_error_code(_i), "unavailable") == 0;
    bool is_for_programs = _i == CN_ERR_NO_SUCH_RECORD || _i == CN_ERR_HTTP_REQUEST;
    ck_assert_msg(is_the_hosts || is_for_programs || strcasestr(shown, "type "), "%s", shown);
    ck_assert_msg(!strpbrk(shown, "@#") && !strstr(shown, "send "), "%s", shown);
}

static const char *const slips[][2] = {
    {"hlep", "help"},  {"PLY", "play"},    {"jion r", "join"},   {"resing", "resign"},
    {"bord", "board"}, {"rem", "rematch"}, {"move 3", "insert"}, {"q", "quit"},
    {"hello", "help"}, {"xyzzy", nullptr}, {"{]", nullptr},      {"\x1b[A", nullptr},
};

START_TEST(a_misspelt_command_gets_the_nearest)
{
    const char *nearest;
    ck_assert(!cn_command_is_known(span_of(slips[_i][0]), &nearest));
    ck_assert_pstr_eq(nearest, slips[_i][1]);
}

START_TEST(a_command_is_known_by_its_first_word)
{
    const char *nearest;
    ck_assert(cn_command_is_known(span_of("JOIN !!"), &nearest));
    ck_assert(cn_command_is_known(span_of("\x1b[Ahelo\bp"), &nearest));
    ck_assert(cn_command_is_known(span_of("-3"), &nearest));
}

START_TEST(help_fits_one_screen)
{
    cn_commands_help(&screen);
    size_t lines = 0;
    for (char *rest = cn_buffer_text(&output); *rest; lines++)
        ck_assert_uint_le(strlen(strsep(&rest, "\n")), CN_SCREEN_COLUMNS);
    ck_assert_uint_le(lines, CN_SCREEN_LINES);
    ck_assert_uint_ge(lines, 15);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, nullptr, free_buffers);
    tcase_add_loop_test(tests, editing_keys_leave_what_was_meant, 0, CN_COUNT_OF(edits));
    tcase_add_loop_test(tests, a_command_makes_its_request, 0, CN_COUNT_OF(requests));
    tcase_add_test(tests, some_commands_concern_only_the_screen);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, CN_COUNT_OF(mistakes));
    tcase_add_loop_test(tests, every_error_says_what_to_do_in_typed_terms, 1, CN_ERROR_COUNT);
    tcase_add_loop_test(tests, a_misspelt_command_gets_the_nearest, 0, CN_COUNT_OF(slips));
    tcase_add_test(tests, a_command_is_known_by_its_first_word);
    tcase_add_test(tests, help_fits_one_screen);
}
