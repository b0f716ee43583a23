/* The cache of encoded events, past the points where its slots and its ring are used again. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol/event.h"
#include "server/session/line_cache.h"
#include "tests/unit/unit.h"

static struct table *table_with_chats(uint64_t serial, uint64_t count, const char *text)
{
    struct table *table = cn_alloc(sizeof *table + CN_ROOM_NAME_MAX);
    table->serial = serial;
    snprintf(table->name, CN_ROOM_NAME_MAX, "r%u", (unsigned)serial);
    for (uint64_t seq = 1; seq <= count; seq++)
        cn_log_append(&table->log,
                      &(struct cn_event){CN_EVENT_CHAT, .seq = seq, .chat = {"a", text}});
    return table;
}

static void free_table(struct table *table)
{
    cn_log_finish(&table->log);
    free(table);
}

static void assert_told_truly(struct line_cache *cache, const struct table *table)
{
    struct cn_buffer cached = {}, encoded = {};
    struct cn_event_space space;
    for (struct cn_position at = {}, truly_at = {}; at.seq < table->log.seq;) {
        struct cn_event event;
        cn_log_read(&table->log, &truly_at, &event, &space);
        cn_event_write(&encoded, table->name, &event, CN_TELL_LIVE);
        line_cache_write(cache, &cached, table, &at);
    }
    ck_assert(strcmp(cn_buffer_text(&cached), cn_buffer_text(&encoded)) == 0);
    cn_buffer_finish(&cached);
    cn_buffer_finish(&encoded);
}

START_TEST(no_room_is_told_the_line_of_another)
{
    struct line_cache *cache = line_cache_create();
    for (uint64_t serial = 1; serial <= 10'000; serial++) {
        struct table *table = table_with_chats(serial, 1, "hi");
        assert_told_truly(cache, table);
        assert_told_truly(cache, table);
        free_table(table);
    }
    line_cache_destroy(cache);
}

START_TEST(a_line_that_was_overwritten_is_encoded_again)
{
    char text[CN_CHAT_BYTES_MAX] = {};
    memset(text, 'x', sizeof text - 1);
    struct line_cache *cache = line_cache_create();
    struct table *table = table_with_chats(1, 1000, text);
    assert_told_truly(cache, table);
    assert_told_truly(cache, table);
    free_table(table);
    line_cache_destroy(cache);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_room_is_told_the_line_of_another);
    tcase_add_test(tests, a_line_that_was_overwritten_is_encoded_again);
}
