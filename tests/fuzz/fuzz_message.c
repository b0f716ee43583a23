/* A client must survive any line, and an event that it reads must mean the same written again. */
#include "protocol/message.h"
#include "tests/fuzz/fuzz.h"

static void check_event(const struct cn_message *message)
{
    struct cn_buffer first = {}, second = {};
    cn_event_write(&first, "room", &message->event, message->telling);

    struct cn_message again;
    bool is_read = cn_message_parse(span_of(&first), &again);
    assert(is_read && again.kind == CN_MESSAGE_EVENT);
    cn_event_write(&second, "room", &again.event, again.telling);
    assert(are_equal(&first, &second));

    cn_message_finish(&again);
    cn_buffer_finish(&second);
    cn_buffer_finish(&first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cn_message message;
    if (cn_message_parse((struct cn_span){(const char *)data, size}, &message)) {
        assert(strlen(message.room) < size);
        if (message.kind == CN_MESSAGE_EVENT) check_event(&message);
        if (message.kind == CN_MESSAGE_ERROR)
            assert(strlen(message.error.code) + strlen(message.error.text) < size);
        if (message.kind == CN_MESSAGE_JOINED) (void)cn_rules_check(message.joined.rules);
    }
    cn_message_finish(&message);
    return 0;
}
