#include "server/store/sqlite.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/pack.h"
#include "server/base/log.h"
#include "server/base/worker.h"
#include "server/store/archive.h"

constexpr int COMMIT_RETRY_MS = 250;
constexpr int TIDY_RETRY_MS = 1000;
constexpr int EXPIRY_INTERVAL_MS_MIN = 250;
constexpr int EXPIRY_INTERVAL_MS_MAX = 60 * 1000;
constexpr size_t BATCH_BYTES_KEPT = 256 << 10; /* A larger buffer is given back after use. */

/* A job that writes, and how the archive stood after it. */
struct write {
    struct job job;
    struct timer retry;
    bool is_failing;

    bool failed, needs_tidying;
    size_t bytes_used, closed_rooms;
    char error[160];
};

struct read {
    struct job job;
    struct sqlite_store *sqlite;
    STAILQ_ENTRY(read) link;
    struct hex_id record;
    size_t offset;
    struct store_query *query;
};

/* The worker has at most one commit, one read and one step of tidying at a time, so none of them
 * can starve the others. */
struct sqlite_store {
    struct store store;
    const char *path;
    struct archive *archive; /* Only the worker uses it, once the store has started. */
    struct worker *worker;
    bool is_closing;

    struct write commit;
    struct cn_buffer batch;

    STAILQ_HEAD(, read) reads; /* The first is with the worker. */

    struct write tidy;
    bool is_tidying; /* Or waiting to try again. */
    int64_t keep_ms;
    struct timer expiry;
    bool is_expiry_due;
    int64_t expire_by_ms; /* For the step in hand, or CN_NEVER. */
};

static struct sqlite_store *sqlite_of(struct store *store)
{
    return CN_CONTAINER_OF(store, struct sqlite_store, store);
}

static void set_timer(struct sqlite_store *sqlite, struct timer *timer, int64_t delay_ms)
{
    struct context *context = sqlite->store.context;
    context_update_time(context);
    timer_set(&context->timers, timer, context->now_ms + delay_ms);
}

static void record_outcome(struct write *write, const struct archive *archive, bool succeeded)
{
    write->failed = !succeeded;
    write->needs_tidying = archive_needs_tidying(archive);
    write->bytes_used = archive_bytes_used(archive);
    write->closed_rooms = archive_closed_rooms_in_memory(archive);
    if (write->failed) strlcpy(write->error, archive_error(archive), sizeof write->error);
}

/* Returns whether it has begun or ceased to fail. */
static bool take_outcome(struct sqlite_store *sqlite, struct write *write, const char *action)
{
    sqlite->store.context->disk_bytes = write->bytes_used;
    sqlite->store.context->rooms_to_archive = write->closed_rooms;
    if (write->failed == write->is_failing) return false;
    write->is_failing = write->failed;
    if (write->failed) log_note("cannot %s %s: %s", action, sqlite->path, write->error);
    return true;
}

static void tidy_archive(struct job *job, unsigned)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(job, struct sqlite_store, tidy.job);
    if (sqlite->expire_by_ms != CN_NEVER) archive_expire(sqlite->archive, sqlite->expire_by_ms);
    record_outcome(&sqlite->tidy, sqlite->archive, archive_tidy(sqlite->archive));
}

static void begin_tidying(struct sqlite_store *sqlite)
{
    if (sqlite->is_tidying) return;
    sqlite->is_tidying = true;
    sqlite->expire_by_ms =
        sqlite->is_expiry_due ? sqlite->store.context->now_ms - sqlite->keep_ms : CN_NEVER;
    sqlite->is_expiry_due = false;
    worker_submit(sqlite->worker, &sqlite->tidy.job);
}

static void on_tidied(struct job *job)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(job, struct sqlite_store, tidy.job);
    if (sqlite->is_closing) return;
    take_outcome(sqlite, &sqlite->tidy, "tidy");
    sqlite->is_tidying = sqlite->tidy.failed;
    if (sqlite->tidy.failed)
        set_timer(sqlite, &sqlite->tidy.retry, TIDY_RETRY_MS);
    else if (sqlite->tidy.needs_tidying || sqlite->is_expiry_due)
        begin_tidying(sqlite);
}

static void retry_tidying(struct timer *timer)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(timer, struct sqlite_store, tidy.retry);
    sqlite->is_tidying = false;
    begin_tidying(sqlite);
}

static void on_expiry_due(struct timer *timer)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(timer, struct sqlite_store, expiry);
    set_timer(sqlite, timer,
              CN_MIN(CN_MAX(sqlite->keep_ms, EXPIRY_INTERVAL_MS_MIN), EXPIRY_INTERVAL_MS_MAX));
    sqlite->is_expiry_due = true;
    begin_tidying(sqlite);
}

/* The worker gets a copy, since logs go on growing meanwhile. */
static void pack_item(struct cn_buffer *batch, const struct store_item *item)
{
    struct cn_span bytes = store_item_bytes(item);
    if (bytes.size == 0) return;
    cn_pack_text(batch, item->room->charter.record);
    cn_pack(batch, item->room->closed);
    if (item->room->closed) cn_pack_signed(batch, item->room->at_ms);
    cn_pack(batch, bytes.size);
    cn_buffer_add(batch, bytes.data, bytes.size);
}

static void append_batch(struct archive *archive, struct cn_buffer *batch)
{
    for (struct cn_unpacker in = {batch->data, batch->data + batch->size}; in.at < in.end;) {
        const char *record = cn_unpack_text(&in, CN_RECORD_LENGTH);
        int64_t closed_at_ms = cn_unpack(&in, true) ? cn_unpack_signed(&in) : CN_NEVER;
        size_t size = cn_unpack(&in, SIZE_MAX);
        archive_append(archive, record, (struct cn_span){cn_unpack_bytes(&in, size), size},
                       closed_at_ms);
    }
    batch->size = 0;
    if (batch->capacity > BATCH_BYTES_KEPT) cn_buffer_finish(batch);
}

static void write_batch(struct job *job, unsigned)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(job, struct sqlite_store, commit.job);
    if (sqlite->batch.size) append_batch(sqlite->archive, &sqlite->batch);
    record_outcome(&sqlite->commit, sqlite->archive, archive_commit(sqlite->archive));
}

static void on_written(struct job *job)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(job, struct sqlite_store, commit.job);
    struct store *store = &sqlite->store;
    if (sqlite->is_closing) return;
    if (take_outcome(sqlite, &sqlite->commit, "commit to"))
        store->listener->failing(store->lobby, sqlite->commit.failed);
    if (sqlite->commit.failed) {
        set_timer(sqlite, &sqlite->commit.retry, COMMIT_RETRY_MS);
        return;
    }
    if (sqlite->commit.needs_tidying) begin_tidying(sqlite);
    store->listener->committed(store->lobby);
}

static void retry_commit(struct timer *timer)
{
    struct sqlite_store *sqlite = CN_CONTAINER_OF(timer, struct sqlite_store, commit.retry);
    worker_submit(sqlite->worker, &sqlite->commit.job);
}

static void commit(struct store *store, struct store_item *items, size_t count)
{
    struct sqlite_store *sqlite = sqlite_of(store);
    for (size_t i = 0; i < count; i++) pack_item(&sqlite->batch, &items[i]);
    worker_submit(sqlite->worker, &sqlite->commit.job);
}

static void read_piece(struct job *job, unsigned)
{
    const struct read *read = CN_CONTAINER_OF(job, struct read, job);
    struct store_query *query = read->query;
    query->error = archive_read(read->sqlite->archive, read->record.text, read->offset,
                                STORE_READ_BYTES, &query->result, &query->log_size);
}

static void on_read(struct job *job)
{
    struct read *read = CN_CONTAINER_OF(job, struct read, job);
    struct sqlite_store *sqlite = read->sqlite;
    struct store_query *query = read->query;
    STAILQ_REMOVE_HEAD(&sqlite->reads, link);
    if (query->error == CN_ERR_LOG_DAMAGED)
        log_abuse("cannot read record %s from %s", read->record.text, sqlite->path);
    free(read);
    if (!sqlite->is_closing && !STAILQ_EMPTY(&sqlite->reads))
        worker_submit(sqlite->worker, &STAILQ_FIRST(&sqlite->reads)->job);
    query->done(query);
}

static void read_record(struct store *store, const char *record, size_t offset,
                        struct store_query *query)
{
    struct sqlite_store *sqlite = sqlite_of(store);
    if (sqlite->is_closing) {
        query->error = CN_ERR_SHUTTING_DOWN;
        query->done(query);
        return;
    }
    struct read *read =
        CN_NEW(struct read, {read_piece, on_read}, sqlite, .offset = offset, .query = query);
    strlcpy(read->record.text, record, sizeof read->record.text);
    bool is_first = STAILQ_EMPTY(&sqlite->reads);
    STAILQ_INSERT_TAIL(&sqlite->reads, read, link);
    if (is_first) worker_submit(sqlite->worker, &read->job);
}

static void restore_room(void *visitor, const struct archived_room *room)
{
    struct store *store = visitor;
    store->listener->restored(store->lobby, room->log);
}

static void start(struct store *store)
{
    struct sqlite_store *sqlite = sqlite_of(store);
    if (!archive_walk(sqlite->archive, ARCHIVE_LIVE_ROOMS, restore_room, store))
        log_fatal("cannot read %s: %s", sqlite->path, archive_error(sqlite->archive));
    if (sqlite->keep_ms != CN_NEVER) set_timer(sqlite, &sqlite->expiry, 0);
}

static void close_store(struct store *store)
{
    struct sqlite_store *sqlite = sqlite_of(store);
    sqlite->is_closing = true;
    worker_destroy(sqlite->worker);
    struct read *read, *next;
    STAILQ_FOREACH_SAFE (read, &sqlite->reads, link, next) {
        read->query->error = CN_ERR_SHUTTING_DOWN;
        on_read(&read->job);
    }
    timer_clear(&store->context->timers, &sqlite->commit.retry);
    timer_clear(&store->context->timers, &sqlite->tidy.retry);
    timer_clear(&store->context->timers, &sqlite->expiry);
    archive_close(sqlite->archive);
    cn_buffer_finish(&sqlite->batch);
    free((void *)sqlite->path);
    free(sqlite);
}

struct store *sqlite_store_create(uv_loop_t *loop, struct context *context, const char *path,
                                  int64_t keep_ms)
{
    static const struct store_ops ops = {
        .start = start, .commit = commit, .read = read_record, .close = close_store};
    struct archive *archive;
    if (!archive_open(&archive, path, ARCHIVE_MAY_CREATE))
        log_fatal("cannot use %s: %s", path, archive_error(archive));
    context->disk_bytes = archive_bytes_used(archive);

    struct sqlite_store *sqlite = CN_NEW(struct sqlite_store, .store = {&ops, .context = context},
                                         .path = cn_clone_text(path), .archive = archive,
                                         .worker = worker_create(loop, 1, false),
                                         .commit = {{write_batch, on_written}, {retry_commit}},
                                         .tidy = {{tidy_archive, on_tidied}, {retry_tidying}},
                                         .keep_ms = keep_ms, .expiry = {on_expiry_due});
    STAILQ_INIT(&sqlite->reads);
    return &sqlite->store;
}
