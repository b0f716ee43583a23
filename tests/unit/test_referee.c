/* The rules of play, as the events that each wish leads to. */
#include "core/room/referee.h"
#include "protocol/words.h"
#include "tests/unit/unit.h"

static struct cn_room room;
static struct cn_log events;
static struct cn_referee referee;
static struct cn_rules rules;
static struct cn_position told;
static struct cn_buffer story;

static void set_up()
{
    referee = (struct cn_referee){&room, &events, 0};
    rules = cn_default_rules;
    told = (struct cn_position){};
}

static void tear_down()
{
    cn_room_finish(&room);
    cn_log_finish(&events);
    cn_buffer_finish(&story);
}

/* Such as "1 plays 3 >2 [900 1000]": who did what, whose turn it is, and the clocks. */
static void tell(const struct cn_event *event)
{
    switch (event->kind) {
    case CN_EVENT_PLAYER:
        cn_buffer_printf(&story, "%u %s", event->player, cn_status_words.list[event->seat.status]);
        break;
    case CN_EVENT_MOVE:
        cn_buffer_printf(&story, "%u %s %d", event->player, event->move.win ? "wins" : "plays",
                         (int)event->move.col);
        break;
    case CN_EVENT_END:
        cn_buffer_printf(&story, "end %u %s", event->player, cn_reason_words.list[event->reason]);
        break;
    case CN_EVENT_OFFER:
        cn_buffer_printf(&story, "%u offers %s", event->player, cn_offer_words.list[event->offer]);
        break;
    case CN_EVENT_UNDO: cn_buffer_printf(&story, "undo to %u", event->undo_ply); break;
    case CN_EVENT_CHAT:
        cn_buffer_printf(&story, "%s: %s", event->chat.name, event->chat.text);
        break;
    default: cn_buffer_add_text(&story, cn_event_words.list[event->kind]);
    }
    if (event->next) cn_buffer_printf(&story, " >%u", event->next);
    for (uint32_t i = 0; i < event->clock_count; i++)
        cn_buffer_printf(&story, " %s%u%s", i ? "" : "[", event->clocks[i],
                         i + 1 < event->clock_count ? "" : "]");
}

/* The events since the last call. */
static const char *news()
{
    struct cn_event_space space;
    story.size = 0;
    while (told.seq < events.seq) {
        struct cn_event event;
        cn_log_read(&events, &told, &event, &space);
        if (story.size) cn_buffer_add_text(&story, ", ");
        tell(&event);
    }
    return cn_buffer_text(&story);
}

#define assert_news(expected) ck_assert_str_eq(news(), expected)
#define assert_refused(wish, error)             \
    do {                                        \
        news();                                 \
        ck_assert_int_eq(wish, CN_ERR_##error); \
        assert_news("");                        \
    } while (0)

static enum cn_error seat()
{
    return cn_referee_seat(&referee, nullptr, &(struct cn_holder){});
}

static enum cn_error seat_bot()
{
    return cn_referee_seat(&referee, "bot", &(struct cn_holder){.bot = CN_LEVEL_EASY});
}

static void open_room(uint32_t players)
{
    cn_referee_create(&referee, &(struct cn_charter){.name = "r", .rules = rules});
    while (players--) ck_assert_int_eq(seat(), CN_OK);
    news();
}

static enum cn_error try_move(uint32_t player, struct cn_move move)
{
    return cn_referee_insert(&referee, player, &move, &(struct cn_placement){});
}

static enum cn_error insert(uint32_t player, int64_t col)
{
    return try_move(player, (struct cn_move){.col = col});
}

/* Each digit is a column, played by whoever is on turn. */
static void play(const char *cols)
{
    for (; *cols; cols++) ck_assert_int_eq(insert(room.turn, *cols - '0'), CN_OK);
    news();
}

static enum cn_error offer(uint32_t player, enum cn_offer what)
{
    return cn_referee_offer(&referee, player, what);
}

static void wait_until(int64_t now_ms)
{
    referee.now_ms = now_ms;
    cn_referee_expire(&referee);
}

START_TEST(a_match_starts_when_its_seats_are_full)
{
    open_room(1);
    assert_refused(insert(1, 0), NOT_STARTED);
    seat();
    assert_news("2 joined, start >1");
    ck_assert_str_eq(cn_room_seat(&room, 2)->name, "player2");
    assert_refused(seat(), ROOM_FULL);
}

START_TEST(seats_fill_from_the_lowest_free_number)
{
    rules.seats = 4;
    open_room(3);
    cn_referee_leave(&referee, 2);
    cn_referee_lose(&referee, 1);
    seat();
    seat();
    assert_news("2 left, 1 left, 1 joined, 2 joined");
}

START_TEST(a_win_ends_the_game_and_hands_nobody_the_turn)
{
    open_room(2);
    play("010101");
    struct cn_placement placement;
    cn_referee_insert(&referee, 1, &(struct cn_move){.col = 0}, &placement);
    assert_news("1 wins 0, end 1 win");
    ck_assert(placement.win && placement.ply == 7 && placement.row == 3);
    ck_assert_uint_eq(placement.seq, room.seq - 1);
    assert_refused(insert(2, 1), GAME_OVER);
}

START_TEST(bad_moves_change_nothing)
{
    rules.rows = 1;
    rules.cols = 7;
    open_room(2);
    play("3");
    assert_refused(insert(1, 0), NOT_YOUR_TURN);
    assert_refused(insert(0, 0), SPECTATING);
    assert_refused(insert(2, -1), BAD_COLUMN);
    assert_refused(insert(2, 7), BAD_COLUMN);
    assert_refused(insert(2, 3), COLUMN_FULL);
    assert_refused(try_move(2, (struct cn_move){.as_player = 2}), OPEN_ONLY);
}

START_TEST(the_last_free_cell_draws_unless_it_wins)
{
    rules = (struct cn_rules){.n = 2, .rows = 1, .cols = 3, .max_moves = 3, .seats = 2};
    open_room(2);
    play(_i ? "02" : "01");
    insert(1, _i ? 1 : 2);
    assert_news(_i ? "1 wins 1, end 1 win" : "1 plays 2, end 0 full");
}

START_TEST(max_moves_draws_the_game)
{
    rules.max_moves = 2;
    open_room(2);
    play("0");
    insert(2, 0);
    assert_news("2 plays 0, end 0 limit");
}

START_TEST(a_resent_move_is_stale_even_once_its_position_is_back)
{
    open_room(2);
    struct cn_move move = {.has_after = true, .after = room.seq};
    cn_referee_chat(&referee, 2, nullptr, "chat changes no position");
    ck_assert_int_eq(try_move(1, move), CN_OK);
    assert_refused(try_move(1, move), STALE);
    offer(1, CN_OFFER_UNDO);
    offer(2, CN_OFFER_UNDO);
    assert_refused(try_move(1, move), STALE);
}

START_TEST(an_opening_is_played_for_each_game_and_cannot_be_undone)
{
    rules.opening = (int64_t[]){3, 4, 3};
    rules.opening_count = 3;
    rules.clock = (struct cn_clock){.initial_ms = 900, .increment_ms = 50};
    open_room(1);
    seat();
    assert_news("2 joined, start, 1 plays 3, 2 plays 4, 1 plays 3 >2 [900 900]");
    assert_refused(offer(1, CN_OFFER_UNDO), NOTHING_TO_UNDO);
    cn_referee_resign(&referee, 1);
    offer(1, CN_OFFER_REMATCH);
    news();
    offer(2, CN_OFFER_REMATCH);
    assert_news("2 offers rematch, start, 2 plays 3, 1 plays 4, 2 plays 3 >1 [900 900]");
}

START_TEST(turns_skip_those_who_are_out_and_the_last_one_in_wins)
{
    rules.seats = 4;
    open_room(4);
    cn_referee_resign(&referee, 2);
    insert(1, 0);
    cn_referee_leave(&referee, 3);
    assert_news("2 out, 1 plays 0 >3, 3 out >4, 3 left");
    assert_refused(seat(), ROOM_FULL);
    assert_refused(insert(2, 0), OUT_OF_GAME);
    assert_refused(offer(2, CN_OFFER_DRAW), OUT_OF_GAME);
    assert_refused(cn_referee_resign(&referee, 2), OUT_OF_GAME);
    cn_referee_resign(&referee, 4);
    assert_news("4 out, end 1 resign");
}

START_TEST(a_draw_needs_everyone_and_a_move_voids_offers)
{
    open_room(2);
    offer(1, CN_OFFER_DRAW);
    offer(1, CN_OFFER_DRAW);
    insert(1, 0);
    offer(2, CN_OFFER_DRAW);
    assert_news("1 offers draw, 1 plays 0 >2, 2 offers draw");
    offer(1, CN_OFFER_DRAW);
    assert_news("1 offers draw, end 0 agreed");
}

START_TEST(a_draw_is_agreed_when_its_only_objector_goes_out)
{
    rules.seats = 3;
    open_room(3);
    offer(1, CN_OFFER_DRAW);
    offer(2, CN_OFFER_DRAW);
    cn_referee_resign(&referee, 3);
    assert_news("1 offers draw, 2 offers draw, 3 out, end 0 agreed");
}

START_TEST(an_undo_goes_back_to_before_the_first_offerers_last_move)
{
    open_room(2);
    assert_refused(offer(1, CN_OFFER_UNDO), NOTHING_TO_UNDO);
    play("0123");
    offer(1, CN_OFFER_UNDO);
    offer(2, CN_OFFER_UNDO);
    assert_news("1 offers undo, 2 offers undo, undo to 2 >1");
    ck_assert_uint_eq(cn_board_count(room.board), 2);
}

START_TEST(an_undo_lapses_when_its_first_offerer_goes_out)
{
    rules.seats = 3;
    open_room(3);
    play("0123");
    offer(1, CN_OFFER_UNDO);
    offer(2, CN_OFFER_UNDO);
    cn_referee_resign(&referee, 1);
    news();
    offer(3, CN_OFFER_UNDO);
    offer(2, CN_OFFER_UNDO);
    assert_news("3 offers undo, 2 offers undo, undo to 2 >3");
}

START_TEST(a_rematch_clears_the_board_and_rotates_the_first_move)
{
    open_room(2);
    assert_refused(offer(1, CN_OFFER_REMATCH), STILL_PLAYING);
    play("0101010");
    assert_refused(offer(1, CN_OFFER_DRAW), GAME_OVER);
    offer(2, CN_OFFER_REMATCH);
    offer(1, CN_OFFER_REMATCH);
    assert_news("2 offers rematch, 1 offers rematch, start >2");
    ck_assert(room.game == 2 && cn_board_count(room.board) == 0 && !room.has_line);
}

START_TEST(the_built_in_opponent_grants_an_undo_or_a_rematch_but_no_draw)
{
    open_room(1);
    seat_bot();
    play("01");
    offer(1, CN_OFFER_DRAW);
    offer(1, CN_OFFER_UNDO);
    assert_news("1 offers draw, 1 offers undo, 2 offers undo, undo to 0 >1");
    cn_referee_resign(&referee, 1);
    offer(1, CN_OFFER_REMATCH);
    assert_news("1 out, end 2 resign, 1 offers rematch, 2 offers rematch, start >2");
}

START_TEST(a_clock_charges_the_mover_and_adds_the_increment)
{
    rules.clock = (struct cn_clock){.initial_ms = 1000, .increment_ms = 50};
    open_room(2);
    wait_until(300);
    insert(1, 0);
    ck_assert_uint_eq(cn_room_clock_ms(&room, 2, 400), 900);
    wait_until(1299);
    assert_news("1 plays 0 >2 [750 1000]");
    wait_until(1300);
    assert_news("2 out, end 1 time");
}

START_TEST(a_per_move_clock_starts_afresh_each_turn)
{
    rules.clock = (struct cn_clock){.initial_ms = 1000, .per_move = true};
    rules.seats = 3;
    open_room(3);
    wait_until(999);
    insert(1, 0);
    wait_until(60'000);
    assert_news("1 plays 0 >2 [1000 1000 1000], 2 out >3 [1000 1000 1000]");
    ck_assert_int_eq(cn_room_deadline_ms(&room), 61'000);
}

START_TEST(after_an_undo_only_the_new_turns_flag_can_fall)
{
    rules.clock.initial_ms = 1000;
    open_room(2);
    play("0");
    wait_until(900);
    offer(1, CN_OFFER_UNDO);
    offer(2, CN_OFFER_UNDO);
    wait_until(1899);
    assert_news("1 offers undo, 2 offers undo, undo to 0 >1 [1000 100]");
    wait_until(1900);
    assert_news("1 out, end 2 time");
}

START_TEST(a_lost_seat_is_held_for_the_grace)
{
    rules.grace_ms = 500;
    open_room(2);
    cn_referee_lose(&referee, 1);
    wait_until(499);
    cn_referee_return(&referee, 1, 7);
    wait_until(1000);
    assert_news("1 away, 1 back");
    ck_assert_uint_eq(cn_room_seat(&room, 1)->ticket, room.seq);
    cn_referee_lose(&referee, 1);
    wait_until(1500);
    assert_news("1 away, 1 out, end 2 abandon, 1 left");
}

START_TEST(a_late_timer_takes_deadlines_in_their_order)
{
    rules.grace_ms = 500;
    rules.clock.initial_ms = 1000;
    open_room(2);
    cn_referee_lose(&referee, 2);
    wait_until(5000);
    assert_news("2 away, 2 out, end 1 abandon, 2 left");
}

START_TEST(nobody_starts_a_game_against_a_held_seat)
{
    open_room(2);
    cn_referee_lose(&referee, 2);
    cn_referee_leave(&referee, 1);
    news();
    seat();
    assert_news("1 joined, 2 left");
}

START_TEST(a_pause_is_not_held_against_a_clock_or_a_grace)
{
    rules.clock.initial_ms = 1000;
    rules.grace_ms = 2000;
    open_room(2);
    cn_referee_lose(&referee, 2);
    cn_room_pause(&room, 400, 5000);
    cn_room_pause(&room, 400, 5000);
    ck_assert(cn_room_flag_falls_ms(&room) == 5600 && room.grace_ends_ms == 6600);
    cn_room_pause(&room, 4000, 5100);
    ck_assert(cn_room_flag_falls_ms(&room) == 5700 && room.grace_ends_ms == 6700);
}

START_TEST(a_room_closes_after_a_silent_week)
{
    open_room(1);
    wait_until(CN_WEEK_MS - 1);
    assert_news("");
    wait_until(CN_WEEK_MS);
    assert_news("closed");
    ck_assert_int_eq(cn_room_deadline_ms(&room), CN_NEVER);
}

START_TEST(time_in_the_log_never_goes_back)
{
    referee.now_ms = 1000;
    open_room(2);
    referee.now_ms = 900;
    play("0");
    ck_assert_int_eq(room.at_ms, 1000);
}

START_TEST(spectators_chat_only_outside_a_running_match)
{
    open_room(1);
    cn_referee_chat(&referee, 0, nullptr, "hi");
    cn_referee_chat(&referee, 0, "zoe", "hi");
    cn_referee_chat(&referee, 1, "unused", "hi");
    assert_news("spectator: hi, zoe: hi, player1: hi");
    seat();
    assert_refused(cn_referee_chat(&referee, 0, nullptr, "play 3"), SPECTATOR_CHAT);
}

START_TEST(an_open_room_has_no_turns_and_plays_on_after_a_win)
{
    rules.mode = CN_MODE_OPEN;
    rules.n = 2;
    open_room(2);
    insert(2, 0);
    try_move(1, (struct cn_move){.col = 1, .as_player = 2});
    try_move(1, (struct cn_move){.col = 1, .as_player = CN_PLAYER_MAX});
    cn_referee_leave(&referee, 2);
    seat();
    assert_news("2 plays 0, 2 wins 1, 2147483647 plays 1, 2 left, 3 joined");
    assert_refused(offer(1, CN_OFFER_DRAW), MATCH_ONLY);
    assert_refused(seat_bot(), MATCH_ONLY);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_match_starts_when_its_seats_are_full);
    tcase_add_test(tests, seats_fill_from_the_lowest_free_number);
    tcase_add_test(tests, a_win_ends_the_game_and_hands_nobody_the_turn);
    tcase_add_test(tests, bad_moves_change_nothing);
    tcase_add_loop_test(tests, the_last_free_cell_draws_unless_it_wins, 0, 2);
    tcase_add_test(tests, max_moves_draws_the_game);
    tcase_add_test(tests, a_resent_move_is_stale_even_once_its_position_is_back);
    tcase_add_test(tests, an_opening_is_played_for_each_game_and_cannot_be_undone);
    tcase_add_test(tests, turns_skip_those_who_are_out_and_the_last_one_in_wins);
    tcase_add_test(tests, a_draw_needs_everyone_and_a_move_voids_offers);
    tcase_add_test(tests, a_draw_is_agreed_when_its_only_objector_goes_out);
    tcase_add_test(tests, an_undo_goes_back_to_before_the_first_offerers_last_move);
    tcase_add_test(tests, an_undo_lapses_when_its_first_offerer_goes_out);
    tcase_add_test(tests, a_rematch_clears_the_board_and_rotates_the_first_move);
    tcase_add_test(tests, the_built_in_opponent_grants_an_undo_or_a_rematch_but_no_draw);
    tcase_add_test(tests, a_clock_charges_the_mover_and_adds_the_increment);
    tcase_add_test(tests, a_per_move_clock_starts_afresh_each_turn);
    tcase_add_test(tests, after_an_undo_only_the_new_turns_flag_can_fall);
    tcase_add_test(tests, a_lost_seat_is_held_for_the_grace);
    tcase_add_test(tests, a_late_timer_takes_deadlines_in_their_order);
    tcase_add_test(tests, nobody_starts_a_game_against_a_held_seat);
    tcase_add_test(tests, a_pause_is_not_held_against_a_clock_or_a_grace);
    tcase_add_test(tests, a_room_closes_after_a_silent_week);
    tcase_add_test(tests, time_in_the_log_never_goes_back);
    tcase_add_test(tests, spectators_chat_only_outside_a_running_match);
    tcase_add_test(tests, an_open_room_has_no_turns_and_plays_on_after_a_win);
}
