/* A room's events, end to end in their stored form. Stores keep these same bytes, and a reader,
 * however far behind, is only a position in them. A zeroed log is empty and ready. */
#ifndef CN_CORE_ROOM_LOG_H
#define CN_CORE_ROOM_LOG_H
#include "core/room/event.h"

/* The place just after event `seq`. Zeroed, it is the start. */
struct cn_position {
    uint64_t seq;
    size_t offset;
};

struct cn_log {
    struct cn_buffer bytes;
    uint64_t seq;
    struct cn_buffer marks; /* The offset of every thousandth event or so, for seeking. */
};

void cn_log_finish(struct cn_log *log);

void cn_log_append(struct cn_log *log, const struct cn_event *event);

/* Appends one event that is already in stored form, and that cn_event_unpack() accepts. */
void cn_log_append_stored(struct cn_log *log, const char *bytes, size_t size);

/* Forgets every event after `end`. */
void cn_log_truncate(struct cn_log *log, struct cn_position end);

static inline struct cn_position cn_log_end(const struct cn_log *log)
{
    return (struct cn_position){log->seq, log->bytes.size};
}

/* The position just after event `seq`, which must exist. */
struct cn_position cn_log_seek(const struct cn_log *log, uint64_t seq);

/* The kind of the next event, which must exist. */
static inline enum cn_event_kind cn_log_peek(const struct cn_log *log, struct cn_position position)
{
    return (uint8_t)log->bytes.data[position.offset + CN_EVENT_HEADER_SIZE];
}

/* Moves `position` past the next event, which must exist. */
static inline void cn_log_skip(const struct cn_log *log, struct cn_position *position)
{
    position->offset +=
        cn_event_size(log->bytes.data + position->offset, log->bytes.size - position->offset);
    position->seq++;
}

/* The same, and decodes it. The event is valid until the log or `space` changes. */
void cn_log_read(const struct cn_log *log, struct cn_position *position, struct cn_event *event,
                 struct cn_event_space *space);
#endif
