/* Whatever a store holds, the part of it that loads must be a room that can be shown and played. */
#include "protocol/event.h"
#include "protocol/reply.h"
#include "tests/fuzz/fuzz.h"

/* The input follows one of several sound beginnings, which spares the fuzzer from finding them. */
static void begin(const struct cn_referee *referee, uint8_t choice)
{
    uint32_t seated = choice >> 3 & 3;
    struct cn_charter charter = {.name = "fuzz", .record = "record", .rules = cn_default_rules};
    charter.rules.n = 2;
    if (choice & 1) charter.rules.seats = 3;
    if (choice & 2) charter.rules.clock = (struct cn_clock){1000, 100, false};
    if ((choice & 7) == 4) charter.rules.mode = CN_MODE_OPEN;
    if (choice & 0x80) return;

    cn_referee_create(referee, &charter);
    while (seated--) cn_referee_seat(referee, nullptr, &(struct cn_holder){});
    for (int moves = choice >> 5; moves && referee->room->turn; moves--)
        cn_referee_insert(referee, referee->room->turn, &(struct cn_move){.col = 9 * moves},
                          &(struct cn_placement){});
}

/* Damage may turn a name into other bytes, but it must not let one break out of its quotes. */
static void check_line(struct cn_buffer *line)
{
    for (size_t i = 0; i < line->size; i++)
        if (line->data[i] & 0x80) line->data[i] = '?';
    cJSON_Delete(assert_one_json_line(line));
    line->size = 0;
}

static void show(const struct cn_room *room, const struct cn_log *log)
{
    struct cn_buffer line = {};
    struct cn_event_space space;
    for (struct cn_position position = {}; position.seq < log->seq;) {
        struct cn_event event;
        cn_log_read(log, &position, &event, &space);
        cn_event_write(&line, room->charter.name, &event, position.seq % 3);
        check_line(&line);
    }
    cn_reply_write(&line, &(struct cn_reply){.kind = CN_REPLY_SYNCED, .synced = {room, 0}});
    check_line(&line);
    cn_buffer_finish(&line);
}

static void play_on(const struct cn_referee *referee, uint8_t choice)
{
    const struct cn_room *room = referee->room;
    cn_referee_expire(referee);
    if (room->closed) return;

    if (choice & 1) cn_referee_seat(referee, nullptr, &(struct cn_holder){});
    for (uint32_t i = 0; i < room->seat_count; i++) {
        uint32_t player = room->seats[i].player;
        if (choice & 2) cn_referee_offer(referee, player, (choice >> 5) % 3);
        if (choice & 4)
            cn_referee_insert(referee, player, &(struct cn_move){}, &(struct cn_placement){});
        if (choice & 8) cn_referee_resign(referee, player);
    }
    while (choice & 16 && room->seat_count) cn_referee_leave(referee, room->seats[0].player);
    cn_referee_expire(&(struct cn_referee){referee->room, referee->log, room->at_ms + CN_WEEK_MS});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) return 0;
    struct cn_room room = {};
    struct cn_log log = {};
    struct cn_referee referee = {&room, &log, 0};
    begin(&referee, data[0]);
    (void)cn_room_load(&room, &log, (const char *)data + 2, size - 2);
    assert(room.seq == log.seq);

    if (room.seq) {
        show(&room, &log);
        play_on(&referee, data[1]);
    }
    cn_room_finish(&room);
    cn_log_finish(&log);
    return 0;
}
