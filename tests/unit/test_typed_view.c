/* What a typist sees of games that a real referee runs. */
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "protocol/typed/view.h"
#include "tests/unit/unit.h"

static struct cn_room room;
static struct cn_log events;
static struct cn_referee referee;
static struct cn_view view;
static struct cn_position cursor;
static struct cn_scene scene;
static struct cn_buffer output;
static struct cn_screen screen;

static void set_up()
{
    ck_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    referee = (struct cn_referee){&room, &events, 1000};
    view = (struct cn_view){};
    cursor = (struct cn_position){};
    scene = (struct cn_scene){&room, referee.now_ms, .viewer = 1};
    screen = (struct cn_screen){.out = &output};
}

static void tear_down()
{
    cn_room_finish(&room);
    cn_log_finish(&events);
    cn_buffer_finish(&output);
}

static void seat(const char *name)
{
    ck_assert_int_eq(cn_referee_seat(&referee, name, &(struct cn_holder){}), CN_OK);
}

/* Rules left at 0 take their defaults. */
static void create(struct cn_rules rules)
{
    rules.n = rules.n ? rules.n : cn_default_rules.n;
    rules.seats = rules.seats ? rules.seats : cn_default_rules.seats;
    rules.max_moves = cn_default_rules.max_moves;
    rules.grace_ms = cn_default_rules.grace_ms;
    rules.diagonals = true;
    cn_referee_create(&referee, &(struct cn_charter){.name = "r", .rules = rules});
    seat("ann");
}

static void drop(int64_t col, uint32_t as_player)
{
    struct cn_move move = {col, .as_player = as_player};
    if (cn_referee_insert(&referee, room.turn ? room.turn : 1, &move, &(struct cn_placement){}))
        ck_abort_msg("the move was refused");
}

static void play(const char *columns)
{
    for (; *columns; columns++) drop(*columns - '0', 0);
}

/* Measures with the C library, which is what terminals do, and the code under test does not. */
static const char *check_layout()
{
    char *copy = cn_clone_text(cn_buffer_text(&output));
    for (char *rest = copy; *rest && !screen.has_color;) {
        wchar_t wide[1000];
        const char *line = strsep(&rest, "\n");
        size_t length = mbstowcs(wide, line, CN_COUNT_OF(wide));
        ck_assert_uint_lt(length, CN_COUNT_OF(wide));
        int columns = wcswidth(wide, length);
        ck_assert_msg(columns >= 0 && columns <= CN_SCREEN_COLUMNS, "%d columns: %s", columns,
                      line);
    }
    free(copy);
    return output.data;
}

static const char *catch_up(bool is_past)
{
    output.size = 0;
    while (cursor.seq < events.seq) {
        struct cn_event event;
        struct cn_event_space space;
        cn_log_read(&events, &cursor, &event, &space);
        if (is_past)
            cn_view_note(&view, &event);
        else
            cn_view_tell(&view, &event, &scene, &screen);
    }
    cn_view_refresh(&view, &scene, &screen);
    return check_layout();
}

static const char *news()
{
    return catch_up(false);
}

static size_t count(const char *text, const char *part)
{
    size_t found = 0;
    for (; (text = strstr(text, part)); text++) found++;
    return found;
}

static const char *look(struct cn_spot spot)
{
    output.size = 0;
    cn_view_look(&view, &spot, &scene, &screen);
    ck_assert_uint_le(count(cn_buffer_text(&output), "\n"), CN_SCREEN_LINES);
    return check_layout();
}

static void expect(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "no \"%s\" in:\n%s", part, text);
}

START_TEST(a_classic_game_from_start_to_win)
{
    create((struct cn_rules){.rows = 6, .cols = 7, .clock = {60'000, 2000}});
    ck_assert_str_eq(news(), "Waiting for 1 more player. Type \"bot\" to play the computer, or "
                             "\"leave\".\n"
                             "To invite a friend, have them connect and type: join r\n");
    seat("bob");
    expect(news(), "(O) bob joined.\nGame 1 begins.\n");
    play("01");
    scene.now_ms += 5000;
    ck_assert_str_eq(news(), "(X) You played column 0.\n"
                             "(O) bob played column 1.\n"
                             "\n"
                             " 5 | .  .  .  .  .  .  . |\n"
                             " 4 | .  .  .  .  .  .  . |\n"
                             " 3 | .  .  .  .  .  .  . |\n"
                             " 2 | .  .  .  .  .  .  . |\n"
                             " 1 | .  .  .  .  .  .  . |\n"
                             " 0 | X (O) .  .  .  .  . |\n"
                             "     0  1  2  3  4  5  6\n"
                             "(X) ann (you) 0:57   (O) bob 1:02\n"
                             "Your turn. Type a column, 0 to 6.\n");
    play("122323353");
    ck_assert_str_eq(news(),
                     "8 moves went by, and then:\n"
                     "(X) You played column 3.\n"
                     "\n"
                     " 5 | .  .  .  .  .  .  . |\n"
                     " 4 | .  .  .  .  .  .  . |\n"
                     " 3 | .  .  . (X) .  .  . |\n"
                     " 2 | .  . [X] X  .  .  . |\n"
                     " 1 | . [X] X  O  .  .  . |\n"
                     " 0 |[X] O  O  O  .  O  . |\n"
                     "     0  1  2  3  4  5  6\n"
                     "(X) ann (you)   (O) bob\n"
                     "(X) You win with 4 in a row!\n"
                     "Type \"rematch\" to go again, \"play\" for a new opponent, or \"quit\".\n");
    ck_assert_str_eq(news(), "");
}

static const char *const wins[] = {"0011223", "0101010", "01122323353", "65544343313"};

START_TEST(a_winning_line_is_marked_in_each_direction)
{
    create((struct cn_rules){});
    seat("bob");
    play(wins[_i]);
    ck_assert_uint_eq(count(news(), "[X]"), 3);
    ck_assert_uint_eq(count(output.data, "["), 3);
}

START_TEST(far_columns_keep_readable_labels)
{
    create((struct cn_rules){});
    seat("bob");
    drop(0, 0);
    drop(-1'000'000'000, 0);
    expect(news(), " 0 : .  .  .  .  .  .  .  .  . (O) .  .  .  .  .  .  .  .  . :\n"
                   "    09 08 07 06 05 04 03 02 01 00 99 98 97 96 95 94 93 92 91\n"
                   "                 ^-1000000005   ^-1000000000   ^-999999995\n"
                   "Pieces out of view: 1 to the right (play spans columns -1000000000 to 0).");
    expect(look((struct cn_spot){.has_col = true}), "1 to the left");
    expect(look((struct cn_spot){}), "^-1000000000");
}

START_TEST(the_window_moves_only_when_play_nears_its_edge)
{
    create((struct cn_rules){});
    seat("bob");
    drop(7, 0);
    expect(news(), "\n    -9 -8 ");
    drop(8, 0);
    expect(news(), "\n    -1  0 ");
}

START_TEST(a_flood_gets_one_board_and_a_count)
{
    create((struct cn_rules){.mode = CN_MODE_OPEN});
    for (uint32_t i = 0; i < 3000; i++) drop(i % 3 * INT64_C(500), 1 + i % 2);
    expect(catch_up(_i), "2999 moves went by, and then:\n(O) Player 2 played column 1000.\n");
    expect(output.data, "993 below, 2000 to the left");
    ck_assert_uint_le(count(output.data, "\n"), CN_SCREEN_LINES);
    expect(look((struct cn_spot){true, true, 500, 100}), "894 above, 94 below, 2000 to the sides");
}

START_TEST(wins_in_a_flood_are_counted)
{
    create((struct cn_rules){.mode = CN_MODE_OPEN});
    play("000000");
    expect(news(), "5 moves went by (2 wins), and then:\n(X) You played column 0: a win");
}

static const uint32_t sides[] = {0, 1, 7, 13, 15, 16, 24, 26, 101, 1001, CN_SIDE_MAX};

static int64_t random_column(uint32_t cols)
{
    static const int64_t places[] = {0, -100, 1000, -1'000'000'000, CN_WHOLE_MAX, -CN_WHOLE_MAX};
    if (cols) return random() % 2 ? random() % cols : cols - 1;
    int64_t place = places[random() % CN_COUNT_OF(places)];
    return place + (place > 0 ? -1 : 1) * (random() % 3);
}

START_TEST(any_board_fits_the_screen_and_shows_the_last_move)
{
    static const uint32_t players[] = {1, 2, 26, 27, 100, 12345, CN_PLAYER_MAX};
    uint32_t rows = sides[_i / CN_COUNT_OF(sides)], cols = sides[_i % CN_COUNT_OF(sides)];
    create((struct cn_rules){.n = 1, .rows = rows, .cols = cols, .mode = CN_MODE_OPEN});
    for (int i = 0; i < 30; i++) seat("a name that is 32 characters lon");
    srandom((unsigned)_i);
    for (int i = 0; i < 60; i++) {
        int64_t col = random_column(cols);
        uint32_t player = players[random() % (1 + i / 9)];
        if (cn_board_peek(room.board, col, player, nullptr) < 0) continue;
        drop(col, player);
        const char *board = strstr(news(), "\n\n");
        *strstr(board, "\n(X) ann") = '\0';
        expect(board, cn_phrase("(%s)", cn_show_mark(player).text).text);
        look((struct cn_spot){true, i % 2, random_column(cols), CN_MOVES_MAX});
    }
}

START_TEST(a_hundred_players_can_be_told_apart)
{
    for (uint32_t a = 0; a <= CN_SEATS_MAX; a++)
        for (uint32_t b = 0; b < a; b++)
            ck_assert(strcmp(cn_show_mark(a).text, cn_show_mark(b).text) != 0);

    create((struct cn_rules){.seats = CN_SEATS_MAX, .clock = {CN_WEEK_MS}});
    while (room.phase == CN_PHASE_WAITING) seat("一二三四五六七八九十一二三四五六七八九十");
    for (int i = 0; i < 98; i++) drop(i % 10, 0);
    news();
    expect(look((struct cn_spot){}), "(98)");
    expect(output.data, "\n(X) ann (you) 168:00:00   (99) 一二三四五六七八... 168:00:00");
    expect(output.data, ": type \"who\"\n(99) ");

    output.size = 0;
    cn_scene_list_players(&scene, &screen, SIZE_MAX);
    ck_assert_uint_eq(count(check_layout(), "168:00:00"), CN_SEATS_MAX);
}

static const char *const units[] = {"x",       "Your turn. ",  "漢",      "é",
                                    "e\u0301", "😀",           "❤\ufe0f", "x\u3000",
                                    "\u00ad",  "\u0915\u093f", "\u0301",  "a\u200d"};

static const char *repeat(struct cn_buffer *text, const char *unit, size_t characters)
{
    text->size = 0;
    for (size_t i = 0; i < characters / mbstowcs(nullptr, unit, 0); i++)
        cn_buffer_add_text(text, unit);
    return cn_buffer_text(text);
}

START_TEST(any_name_and_chat_stay_on_the_screen_and_marked)
{
    struct cn_buffer text = {};
    create((struct cn_rules){.clock = {CN_WEEK_MS}});
    seat(repeat(&text, units[_i], CN_NAME_CHARACTERS_MAX));
    play("0");
    news();
    cn_referee_chat(&referee, 2, nullptr, repeat(&text, units[_i], CN_CHAT_CHARACTERS_MAX));
    ck_assert_int_eq(*news(), '>');
    ck_assert_uint_eq(count(output.data, "\n>") + 1, count(output.data, "\n"));
    cn_buffer_finish(&text);
}

static void assert_shown_as(const char *name, const char *expected)
{
    struct cn_phrase shown = cn_show_name(name, CN_NAME_CHARACTERS_MAX);
    ck_assert_str_eq(shown.text, expected);
}

START_TEST(a_name_cannot_pass_for_a_sentence)
{
    assert_shown_as("Zoë_2", "Zoë_2");
    assert_shown_as("Ann Lee", "Ann Lee");
    assert_shown_as("Ann has left", "\"Ann has left\"");
    assert_shown_as("You", "\"You\"");
    assert_shown_as("a\" left. Type resign", "\"a' left. Type resign\"");
    assert_shown_as("e\u0301\u0301\u0301\u0301\u0301\u0301", "e\u0301\u0301\u0301\u0301");
}

START_TEST(offers_say_how_to_agree)
{
    create((struct cn_rules){});
    seat("bob");
    play("01");
    news();
    cn_referee_offer(&referee, 2, CN_OFFER_UNDO);
    expect(news(), "(O) bob offered an undo.\nYour turn.");
    expect(output.data, "To agree, type \"undo\".\n");
    cn_referee_offer(&referee, 1, CN_OFFER_UNDO);
    expect(news(), "(X) You agreed to an undo.\nPlay goes back to move 2.\n");
    expect(output.data, "(O) bob is to move.");
}

START_TEST(a_result_is_told_even_if_the_next_game_has_begun)
{
    create((struct cn_rules){});
    seat("bob");
    news();
    play("1010102");
    play("0");
    cn_referee_leave(&referee, 2);
    seat("cy");
    expect(news(), "(O) bob left.\n(O) cy joined.\n(O) Player 2 wins with 4 in a row!\nGame 2");
}

START_TEST(colour_comes_only_on_request)
{
    create((struct cn_rules){});
    seat("bob");
    play("01");
    for (const char *at = news(); *at; at++) ck_assert(*at == '\n' || (*at >= ' ' && *at <= '~'));
    screen.has_color = screen.wants_crlf = true;
    expect(look((struct cn_spot){}), " \x1b[1;31mX\x1b[0m (\x1b[1;33mO\x1b[0m) ");
    ck_assert_uint_eq(count(output.data, "\r\n"), count(output.data, "\n"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_classic_game_from_start_to_win);
    tcase_add_loop_test(tests, a_winning_line_is_marked_in_each_direction, 0, CN_COUNT_OF(wins));
    tcase_add_test(tests, far_columns_keep_readable_labels);
    tcase_add_test(tests, the_window_moves_only_when_play_nears_its_edge);
    tcase_add_loop_test(tests, a_flood_gets_one_board_and_a_count, 0, 2);
    tcase_add_loop_test(tests, any_board_fits_the_screen_and_shows_the_last_move, 0,
                        CN_COUNT_OF(sides) * CN_COUNT_OF(sides));
    tcase_add_test(tests, wins_in_a_flood_are_counted);
    tcase_add_test(tests, a_hundred_players_can_be_told_apart);
    tcase_add_loop_test(tests, any_name_and_chat_stay_on_the_screen_and_marked, 0,
                        CN_COUNT_OF(units));
    tcase_add_test(tests, a_name_cannot_pass_for_a_sentence);
    tcase_add_test(tests, offers_say_how_to_agree);
    tcase_add_test(tests, a_result_is_told_even_if_the_next_game_has_begun);
    tcase_add_test(tests, colour_comes_only_on_request);
}
