/* Upkeep: folding the journal into pages, and deleting old records. */
#include "server/store/archive_state.h"

/* Folding less often costs less, but start-up reads it all. */
constexpr int64_t JOURNAL_BYTES_MAX = 4 << 20;
constexpr int CLOSED_ROOMS_MAX = 128; /* Closed rooms wait for company, to share a transaction. */

/* A step's effort is counted in bytes, with a charge for each room. */
constexpr int STEP_EFFORT = 256 << 10;
constexpr int ROOM_EFFORT = STEP_EFFORT / CLOSED_ROOMS_MAX;
constexpr int STEP_DOUBLINGS_MAX = 6;

struct fold {
    struct tail *tail;
    size_t size;
};

/* Memory is changed only once the transaction has committed. */
struct step {
    struct archive *archive;
    int64_t effort_left;
    struct cn_buffer folds;
    int64_t journal_start;
    bool has_expired_all;
};

static int64_t journal_size(const struct archive *archive)
{
    return archive->journal_end - archive->journal_start;
}

static bool is_emptying_journal(const struct archive *archive)
{
    return archive->journal_start < archive->fold_before;
}

bool archive_needs_tidying(const struct archive *archive)
{
    if (archive->next_row.size) return false; /* Only what is committed may be folded. */
    return is_emptying_journal(archive) || journal_size(archive) > JOURNAL_BYTES_MAX ||
           archive->closed_count >= CLOSED_ROOMS_MAX || archive->is_expiring;
}

void archive_expire(struct archive *archive, int64_t closed_by_ms)
{
    if (archive->is_expiring) return;
    archive->is_expiring = true;
    archive->expire_by_ms = closed_by_ms;
    /* First, or a restart would bring a deleted room back from the journal. */
    archive->fold_before = archive->journal_end;
}

/* Returns whether all of it was folded. */
static bool fold(struct step *step, struct tail *tail)
{
    if (step->effort_left <= 0) return false;
    struct archive_file *file = &step->archive->file;
    size_t size = CN_MIN(tail->unfolded.size, (size_t)step->effort_left + STEP_EFFORT);
    bool is_whole = size == tail->unfolded.size;
    step->effort_left -= (int64_t)size + ROOM_EFFORT;
    cn_buffer_add(&step->folds, &(struct fold){tail, size}, sizeof(struct fold));

    pages_append(file, tail->number, tail->folded_size,
                 (struct cn_span){tail->unfolded.data, size});
    sqlite3_stmt *upsert = FILE_PREPARE(
        file,
        "INSERT INTO rooms (number, size, closed_at, record) VALUES (?1, ?2, nullif(?3, ?4), ?5)"
        " ON CONFLICT (number) DO UPDATE SET size = ?2, closed_at = excluded.closed_at",
        tail->number, (int64_t)(tail->folded_size + size), is_whole ? tail->closed_at_ms : CN_NEVER,
        CN_NEVER);
    if (upsert) sqlite3_bind_text(upsert, 5, tail->record, -1, SQLITE_STATIC);
    file_finish(file, upsert);
    return is_whole;
}

static void fold_closed_rooms(struct step *step)
{
    struct tail *tail = TAILQ_FIRST(&step->archive->closed);
    while (tail && fold(step, tail)) tail = TAILQ_NEXT(tail, closed_link);
}

static void fold_oldest_rows(struct step *step)
{
    struct archive *archive = step->archive;
    /* Deleting a row writes nothing but a note that its space is free. */
    int64_t deletable_end = archive->journal_start + 4 * step->effort_left;
    struct tail *tail = TAILQ_FIRST(&archive->unfolded);
    while (tail && tail->first_position < archive->fold_before && fold(step, tail))
        tail = TAILQ_NEXT(tail, unfolded_link);

    step->journal_start = CN_MIN(deletable_end, tail ? tail->first_position : archive->journal_end);
    file_finish(&archive->file,
                FILE_PREPARE(&archive->file, "DELETE FROM journal WHERE position < ?",
                             step->journal_start));
}

/* A log too long for one step loses its record at once, and then its pages from the end. */
static void delete_room(struct step *step, int64_t number, int64_t size)
{
    struct archive_file *file = &step->archive->file;
    int64_t size_left = CN_MAX(size - step->effort_left - STEP_EFFORT, 0);
    step->effort_left -= size - size_left + ROOM_EFFORT;
    pages_delete_from(file, number, (size_t)size_left);
    const char *shorten = "UPDATE rooms SET record = NULL, size = ?2 WHERE number = ?1";
    file_finish(file, size_left ? FILE_PREPARE(file, shorten, number, size_left)
                                : FILE_PREPARE(file, "DELETE FROM rooms WHERE number = ?", number));
}

static void delete_expired_rooms(struct step *step)
{
    struct archive_file *file = &step->archive->file;
    while (step->effort_left > 0 && !step->has_expired_all) {
        sqlite3_stmt *oldest = FILE_PREPARE(
            file, "SELECT number, size FROM rooms WHERE closed_at <= ? ORDER BY closed_at LIMIT 1",
            step->archive->expire_by_ms);
        step->has_expired_all = !file_step(file, oldest);
        if (step->has_expired_all) return;
        int64_t number = sqlite3_column_int64(oldest, 0), size = sqlite3_column_int64(oldest, 1);
        file_finish(file, oldest);
        delete_room(step, number, size);
    }
}

static void apply_step(const struct step *step)
{
    struct archive *archive = step->archive;
    const struct fold *folds = (struct fold *)step->folds.data;
    for (size_t i = 0; i < step->folds.size / sizeof *folds; i++)
        tail_shorten(archive, folds[i].tail, folds[i].size);
    archive->journal_start = step->journal_start;
    if (step->has_expired_all) archive->is_expiring = false;
}

bool archive_tidy(struct archive *archive)
{
    if (!archive_needs_tidying(archive)) return true;
    if (!is_emptying_journal(archive) && journal_size(archive) > JOURNAL_BYTES_MAX)
        archive->fold_before = archive->journal_end;

    /* Steps grow while commits outrun them, which bounds the journal. */
    int64_t doublings = CN_MIN(journal_size(archive) / (2 * JOURNAL_BYTES_MAX), STEP_DOUBLINGS_MAX);
    struct step step = {archive, (int64_t)STEP_EFFORT << doublings,
                        .journal_start = archive->journal_start};
    struct archive_file *file = &archive->file;
    file_run(file, "BEGIN IMMEDIATE");
    if (is_emptying_journal(archive))
        fold_oldest_rows(&step);
    else if (archive->is_expiring)
        delete_expired_rooms(&step);
    else
        fold_closed_rooms(&step);
    size_t bytes_used = file_bytes_used(file);
    file_run(file, "COMMIT");

    bool was_written = file_settle(file);
    if (was_written) {
        apply_step(&step);
        archive->bytes_used = bytes_used;
    }
    cn_buffer_finish(&step.folds);
    file_adapt_to_space(file, was_written);
    return was_written;
}
