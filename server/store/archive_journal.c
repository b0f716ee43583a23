/* The journal: a row for each commit, holding a run of bytes for each room that it touched. */
#include <assert.h>
#include <search.h>

#include "core/base/pack.h"
#include "server/store/archive_state.h"

constexpr size_t ROW_BYTES_KEPT = 256 << 10; /* A larger buffer is given back after use. */

struct run {
    int64_t room;
    size_t offset;
    const char *record; /* Stored only at offset 0. */
    int64_t closed_at_ms;
    struct cn_span bytes;
};

static void pack_run(struct cn_buffer *out, const struct run *run)
{
    bool closes = run->closed_at_ms != CN_NEVER;
    cn_pack(out, (uint64_t)run->room);
    cn_pack(out, run->offset);
    cn_pack(out, run->bytes.size << 1 | closes);
    if (run->offset == 0) cn_pack_text(out, run->record);
    if (closes) cn_pack_signed(out, run->closed_at_ms);
    cn_buffer_add(out, run->bytes.data, run->bytes.size);
}

static bool unpack_run(struct cn_unpacker *in, struct run *run)
{
    run->room = (int64_t)cn_unpack(in, INT64_MAX / 2);
    run->offset = cn_unpack(in, SIZE_MAX / 2);
    size_t size_and_closes = cn_unpack(in, SIZE_MAX);
    run->record = run->offset == 0 ? cn_unpack_text(in, CN_RECORD_LENGTH) : nullptr;
    run->closed_at_ms = size_and_closes & 1 ? cn_unpack_signed(in) : CN_NEVER;
    run->bytes.size = size_and_closes >> 1;
    run->bytes.data = cn_unpack_bytes(in, run->bytes.size);
    return !in->failed && run->bytes.size;
}

void archive_append(struct archive *archive, const char *record, struct cn_span bytes,
                    int64_t closed_at_ms)
{
    struct tail *tail = tail_find(archive, record);
    if (!tail) tail = tail_create(archive, archive->last_number + 1, record);
    assert(bytes.size && tail->closed_at_ms == CN_NEVER);
    pack_run(&archive->next_row,
             &(struct run){tail->number, tail_log_size(tail), record, closed_at_ms, bytes});
    tail_extend(archive, tail, bytes, closed_at_ms);
}

static bool insert_row(struct archive *archive)
{
    struct archive_file *file = &archive->file;
    const struct cn_buffer *row = &archive->next_row;
    /* Replacing makes a second try harmless, whatever became of the first. */
    sqlite3_stmt *insert =
        FILE_PREPARE(file, "INSERT OR REPLACE INTO journal VALUES (?, ?)", archive->journal_end);
    if (insert) sqlite3_bind_blob64(insert, 2, row->data, row->size, SQLITE_STATIC);
    file_finish(file, insert);
    bool was_written = file_settle(file);
    file_adapt_to_space(file, was_written);
    return was_written;
}

bool archive_commit(struct archive *archive)
{
    struct cn_buffer *row = &archive->next_row;
    if (row->size == 0) return true;
    if (!insert_row(archive)) return false;
    archive->journal_end += (int64_t)row->size;
    archive->bytes_used += row->size;
    row->size = 0;
    if (row->capacity > ROW_BYTES_KEPT) cn_buffer_finish(row);
    return true;
}

struct recovery {
    struct archive *archive;
    void *tails_by_number; /* For tsearch(). */
};

static int compare_numbers(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static struct tail *recover_tail(struct recovery *recovery, int64_t number, const char *record)
{
    if (strlen(record) != CN_RECORD_LENGTH || tail_find(recovery->archive, record)) {
        file_fail(&recovery->archive->file, "its list of rooms is damaged");
        return nullptr;
    }
    struct tail *tail = tail_create(recovery->archive, number, record);
    cn_must(tsearch(&tail->number, &recovery->tails_by_number, compare_numbers));
    return tail;
}

static void recover_live_rooms(struct recovery *recovery)
{
    struct archive_file *file = &recovery->archive->file;
    sqlite3_stmt *rooms = file_prepare(
        file, "SELECT number, ifnull(record, ''), size FROM rooms WHERE closed_at IS NULL", nullptr,
        0);
    while (file_step(file, rooms)) {
        const char *record = cn_must((void *)sqlite3_column_text(rooms, 1));
        struct tail *tail = recover_tail(recovery, sqlite3_column_int64(rooms, 0), record);
        if (tail) tail->folded_size = (size_t)sqlite3_column_int64(rooms, 2);
    }
}

/* Null if the room has closed and been folded. */
static struct tail *find_owner(struct recovery *recovery, const struct run *run)
{
    int64_t **number = tfind(&run->room, &recovery->tails_by_number, compare_numbers);
    if (number) return CN_CONTAINER_OF(*number, struct tail, number);

    /* It may have been deleted too, and its number must not go to another while this run stays. */
    recovery->archive->last_number = CN_MAX(recovery->archive->last_number, run->room);
    struct archive_file *file = &recovery->archive->file;
    if (run->offset ||
        file_finish(file, FILE_PREPARE(file, "SELECT 1 FROM rooms WHERE number = ?", run->room)))
        return nullptr;
    return recover_tail(recovery, run->room, run->record);
}

/* Some or all of its bytes may have been folded already. */
static bool recover_run(struct recovery *recovery, const struct run *run)
{
    struct tail *tail = find_owner(recovery, run);
    if (!tail || run->offset + run->bytes.size <= tail_log_size(tail)) return true;
    if (run->offset > tail_log_size(tail) || tail->closed_at_ms != CN_NEVER) return false;
    size_t known = tail_log_size(tail) - run->offset;
    struct cn_span rest = {run->bytes.data + known, run->bytes.size - known};
    tail_extend(recovery->archive, tail, rest, run->closed_at_ms);
    return true;
}

static void recover_rows(struct recovery *recovery)
{
    struct archive *archive = recovery->archive;
    struct archive_file *file = &archive->file;
    archive->journal_start = file_run(file, "SELECT min(position) FROM journal");
    archive->journal_end = archive->journal_start;

    sqlite3_stmt *rows =
        file_prepare(file, "SELECT position, runs FROM journal ORDER BY position", nullptr, 0);
    while (file_step(file, rows)) {
        struct cn_span row = file_column_bytes(rows, 1);
        struct cn_unpacker in = {row.data, row.data + row.size};
        bool is_sound = sqlite3_column_int64(rows, 0) == archive->journal_end;
        for (struct run run; is_sound && in.at < in.end;)
            is_sound = unpack_run(&in, &run) && recover_run(recovery, &run);
        if (!is_sound) file_fail(file, "its journal is damaged");
        archive->journal_end += (int64_t)row.size;
    }
}

static void leave_alone(void *)
{
}

void journal_recover(struct archive *archive)
{
    struct recovery recovery = {archive};
    archive->last_number = file_run(&archive->file, "SELECT max(number) FROM rooms");
    recover_live_rooms(&recovery);
    recover_rows(&recovery);
    tdestroy(recovery.tails_by_number, leave_alone);
}
