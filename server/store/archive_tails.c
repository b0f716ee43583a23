/* The ends of logs, in memory until they are folded. */
#include <bsd/string.h>
#include <stdlib.h>

#include "server/store/archive_state.h"

struct tail *tail_create(struct archive *archive, int64_t number, const char *record)
{
    struct tail *tail = CN_NEW(struct tail, .number = number, .closed_at_ms = CN_NEVER);
    strlcpy(tail->record, record, sizeof tail->record);
    index_add(&archive->tails, &tail->by_record, tail->record);
    archive->last_number = CN_MAX(archive->last_number, number);
    return tail;
}

void tail_destroy(struct archive *archive, struct tail *tail)
{
    index_remove(&archive->tails, &tail->by_record);
    if (tail->unfolded.size) TAILQ_REMOVE(&archive->unfolded, tail, unfolded_link);
    if (tail->closed_at_ms != CN_NEVER) {
        TAILQ_REMOVE(&archive->closed, tail, closed_link);
        archive->closed_count--;
    }
    cn_buffer_finish(&tail->unfolded);
    free(tail);
}

struct tail *tail_of(struct index_node *node)
{
    return node ? CN_CONTAINER_OF(node, struct tail, by_record) : nullptr;
}

struct tail *tail_find(struct archive *archive, const char *record)
{
    return tail_of(index_find(&archive->tails, record));
}

size_t tail_log_size(const struct tail *tail)
{
    return tail->folded_size + tail->unfolded.size;
}

void tail_extend(struct archive *archive, struct tail *tail, struct cn_span bytes,
                 int64_t closed_at_ms)
{
    if (tail->unfolded.size == 0) {
        tail->first_position = archive->journal_end;
        TAILQ_INSERT_TAIL(&archive->unfolded, tail, unfolded_link);
    }
    cn_buffer_add(&tail->unfolded, bytes.data, bytes.size);
    if (closed_at_ms == CN_NEVER) return;
    tail->closed_at_ms = closed_at_ms;
    TAILQ_INSERT_TAIL(&archive->closed, tail, closed_link);
    archive->closed_count++;
}

void tail_shorten(struct archive *archive, struct tail *tail, size_t size)
{
    tail->folded_size += size;
    if (size < tail->unfolded.size) {
        cn_buffer_drop_front(&tail->unfolded, size);
    } else if (tail->closed_at_ms != CN_NEVER) {
        tail_destroy(archive, tail);
    } else {
        TAILQ_REMOVE(&archive->unfolded, tail, unfolded_link);
        cn_buffer_finish(&tail->unfolded);
    }
}
