#include "server/lobby/replay.h"

#include <stdlib.h>

#include "core/base/memory.h"

struct replay {
    struct lobby *lobby;
    void (*wake)(void *owner); /* Null once the owner has gone. */
    void *owner;
    struct hex_id record;
    struct room_name room;
    struct cn_position position;
    size_t end_offset; /* It only shrinks: later events are left out. */

    struct store_query piece;
    size_t piece_used;
    bool is_reading, is_waiting;
};

static void free_replay(struct replay *replay)
{
    cn_buffer_finish(&replay->piece.result);
    free(replay);
}

static void on_piece(struct store_query *piece)
{
    struct replay *replay = CN_CONTAINER_OF(piece, struct replay, piece);
    replay->is_reading = false;
    replay->end_offset = CN_MIN(replay->end_offset, piece->log_size);
    if (!piece->error && !cn_event_size(piece->result.data, piece->result.size))
        piece->error = CN_ERR_LOG_DAMAGED;

    if (!replay->wake)
        free_replay(replay);
    else if (replay->is_waiting)
        replay->wake(replay->owner);
}

struct replay *replay_create(struct lobby *lobby, const char *record, void (*wake)(void *owner),
                             void *owner)
{
    struct replay *replay =
        CN_NEW(struct replay, lobby, wake, owner, .end_offset = SIZE_MAX, .piece = {on_piece});
    if (strlen(record) == CN_RECORD_LENGTH)
        memcpy(replay->record.text, record, CN_RECORD_LENGTH);
    else
        replay->piece.error = CN_ERR_NO_SUCH_RECORD;

    const struct table *table = directory_find_record(&lobby->directory, record);
    if (table) replay->end_offset = table->log.bytes.size;
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay) return;
    replay->wake = nullptr;
    if (!replay->is_reading) free_replay(replay);
}

static size_t next_event_size(const struct replay *replay)
{
    const struct cn_buffer *piece = &replay->piece.result;
    if (replay->piece_used == piece->size) return 0;
    return cn_event_size(piece->data + replay->piece_used, piece->size - replay->piece_used);
}

static void read_piece(struct replay *replay)
{
    replay->piece.result.size = replay->piece_used = 0;
    replay->is_reading = true;
    replay->is_waiting = false;
    lobby_read(replay->lobby, replay->record.text, replay->position.offset, &replay->piece);
    replay->is_waiting = true;
}

static bool has_ended(const struct replay *replay)
{
    return replay->piece.error || replay->position.offset >= replay->end_offset;
}

enum replay_step replay_next(struct replay *replay, struct cn_event *event,
                             struct cn_event_space *space)
{
    if (!replay->is_reading && !has_ended(replay) && !next_event_size(replay)) read_piece(replay);
    if (replay->is_reading) return REPLAY_WAIT;
    if (has_ended(replay)) return REPLAY_END;

    size_t size = next_event_size(replay);
    if (!cn_event_unpack(replay->piece.result.data + replay->piece_used, size, event, space)) {
        replay->piece.error = CN_ERR_LOG_DAMAGED;
        return REPLAY_END;
    }
    replay->piece_used += size;
    replay->position.offset += size;
    event->seq = ++replay->position.seq;
    if (event->kind == CN_EVENT_CREATED)
        memcpy(replay->room.text, event->created->name, sizeof replay->room.text);
    return REPLAY_EVENT;
}

const char *replay_room(const struct replay *replay)
{
    return replay->room.text;
}

enum cn_error replay_error(const struct replay *replay)
{
    return replay->piece.error;
}
