#include "core/room/log.h"

#include <assert.h>

constexpr int EVENTS_PER_MARK = 1024;

void cn_log_finish(struct cn_log *log)
{
    cn_buffer_finish(&log->bytes);
    cn_buffer_finish(&log->marks);
    log->seq = 0;
}

static void count_event(struct cn_log *log)
{
    if (++log->seq % EVENTS_PER_MARK == 0)
        cn_buffer_add(&log->marks, &log->bytes.size, sizeof(size_t));
}

void cn_log_append(struct cn_log *log, const struct cn_event *event)
{
    assert(event->seq == log->seq + 1);
    cn_event_pack(&log->bytes, event);
    count_event(log);
}

void cn_log_append_stored(struct cn_log *log, const char *bytes, size_t size)
{
    cn_buffer_add(&log->bytes, bytes, size);
    count_event(log);
}

void cn_log_truncate(struct cn_log *log, struct cn_position end)
{
    assert(end.seq <= log->seq);
    log->seq = end.seq;
    log->bytes.size = end.offset;
    log->marks.size = end.seq / EVENTS_PER_MARK * sizeof(size_t);
}

struct cn_position cn_log_seek(const struct cn_log *log, uint64_t seq)
{
    assert(seq <= log->seq);
    size_t marks = seq / EVENTS_PER_MARK;
    struct cn_position position = {.seq = marks * EVENTS_PER_MARK};
    if (marks)
        memcpy(&position.offset, log->marks.data + (marks - 1) * sizeof(size_t), sizeof(size_t));
    while (position.seq < seq) cn_log_skip(log, &position);
    return position;
}

void cn_log_read(const struct cn_log *log, struct cn_position *position, struct cn_event *event,
                 struct cn_event_space *space)
{
    assert(position->seq < log->seq);
    size_t start = position->offset;
    cn_log_skip(log, position);
    [[maybe_unused]] bool valid =
        cn_event_unpack(log->bytes.data + start, position->offset - start, event, space);
    assert(valid);
    event->seq = position->seq;
}
