/* Opening the archive, and reading logs back from their pages and tails. */
#include <stdlib.h>

#include "server/store/archive_state.h"

bool archive_open(struct archive **opened, const char *path, enum archive_opening opening)
{
    struct archive *archive = *opened = cn_alloc(sizeof *archive);
    TAILQ_INIT(&archive->unfolded);
    TAILQ_INIT(&archive->closed);
    struct archive_file *file = &archive->file;
    if (!file_open(file, path, opening)) return false;

    file_run(file, "BEGIN");
    journal_recover(archive);
    archive->bytes_used = file_bytes_used(file);
    file_run(file, "COMMIT");
    return file_settle(file);
}

static struct tail *first_tail(struct archive *archive)
{
    return tail_of(index_after(&archive->tails, ""));
}

void archive_close(struct archive *archive)
{
    for (struct tail *tail; (tail = first_tail(archive));) tail_destroy(archive, tail);
    cn_buffer_finish(&archive->next_row);
    file_close(&archive->file);
    free(archive);
}

const char *archive_error(const struct archive *archive)
{
    return archive->file.error;
}

size_t archive_bytes_used(const struct archive *archive)
{
    return archive->bytes_used;
}

size_t archive_closed_rooms_in_memory(const struct archive *archive)
{
    return archive->closed_count;
}

static bool read_log(struct archive *archive, const struct tail *tail, size_t offset, size_t end,
                     struct cn_buffer *out)
{
    if (!pages_read(&archive->file, tail->number, offset, CN_MIN(end, tail->folded_size), out))
        return false;
    offset = CN_MAX(offset, tail->folded_size);
    if (tail->unfolded.size && offset < end)
        cn_buffer_add(out, tail->unfolded.data + (offset - tail->folded_size), end - offset);
    return true;
}

#define SELECT_ROOMS "SELECT number, size, closed_at, record FROM rooms "

/* A room that is all in its pages is read as if it had an empty tail. */
static struct tail empty_tail(sqlite3_stmt *room)
{
    struct tail tail = {.number = sqlite3_column_int64(room, 0),
                        .folded_size = (size_t)sqlite3_column_int64(room, 1),
                        .closed_at_ms = sqlite3_column_int64(room, 2)};
    struct cn_span record = file_column_bytes(room, 3);
    memcpy(tail.record, record.data, CN_MIN(record.size, CN_RECORD_LENGTH));
    return tail;
}

static const struct tail *find_folded(struct archive *archive, const char *record,
                                      struct tail *space)
{
    sqlite3_stmt *room = file_prepare(&archive->file, SELECT_ROOMS "WHERE record = ?", nullptr, 0);
    if (room) sqlite3_bind_text(room, 1, record, -1, SQLITE_STATIC);
    if (!file_step(&archive->file, room)) return nullptr;
    *space = empty_tail(room);
    file_finish(&archive->file, room);
    return space;
}

enum cn_error archive_read(struct archive *archive, const char *record, size_t offset,
                           size_t size_max, struct cn_buffer *out, size_t *log_size)
{
    struct tail space;
    const struct tail *tail = tail_find(archive, record);
    if (!tail) tail = find_folded(archive, record, &space);
    if (tail) {
        *log_size = tail_log_size(tail);
        size_t size = offset < *log_size ? CN_MIN(*log_size - offset, size_max) : 0;
        if (size && !read_log(archive, tail, offset, offset + size, out))
            file_fail(&archive->file, "a page is missing");
    }
    if (!file_settle(&archive->file)) return CN_ERR_LOG_DAMAGED;
    return tail ? CN_OK : CN_ERR_NO_SUCH_RECORD;
}

struct walk {
    struct archive *archive;
    void (*visit)(void *visitor, const struct archived_room *room);
    void *visitor;
    struct cn_buffer log;
};

static void visit_room(struct walk *walk, const struct tail *tail)
{
    struct cn_buffer *log = &walk->log;
    log->size = 0;
    if (!read_log(walk->archive, tail, 0, tail_log_size(tail), log)) log->size = 0;
    if (walk->archive->file.failed) return;
    struct archived_room room = {
        tail->record, tail->closed_at_ms, {cn_buffer_text(log), log->size}};
    walk->visit(walk->visitor, &room);
}

static void visit_folded_rooms(struct walk *walk)
{
    struct archive_file *file = &walk->archive->file;
    sqlite3_stmt *rooms =
        file_prepare(file, SELECT_ROOMS "WHERE closed_at NOT NULL AND record NOT NULL", nullptr, 0);
    while (file_step(file, rooms)) {
        struct tail tail = empty_tail(rooms);
        visit_room(walk, &tail);
    }
}

bool archive_walk(struct archive *archive, enum archive_scope scope,
                  void (*visit)(void *visitor, const struct archived_room *room), void *visitor)
{
    struct walk walk = {archive, visit, visitor};
    file_run(&archive->file, "BEGIN");
    if (scope == ARCHIVE_ALL_ROOMS) visit_folded_rooms(&walk);
    for (struct tail *tail = first_tail(archive); tail;
         tail = tail_of(index_next(&tail->by_record)))
        if (scope == ARCHIVE_ALL_ROOMS || tail->closed_at_ms == CN_NEVER) visit_room(&walk, tail);
    file_run(&archive->file, "COMMIT");
    cn_buffer_finish(&walk.log);
    return file_settle(&archive->file);
}
