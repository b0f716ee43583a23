/* Every room's log, in one SQLite file. docs/storage.md describes the format.
 * Calls block, and only one thread may use an archive at a time. */
#ifndef SERVER_STORE_ARCHIVE_H
#define SERVER_STORE_ARCHIVE_H
#include "core/room/room.h"
#include "protocol/framer.h"

struct archive;

enum archive_opening { ARCHIVE_MUST_EXIST, ARCHIVE_MAY_CREATE };

/* A function that returns false leaves the cause in archive_error(). If this one does, the file
 * is as it was, and `*opened` is good only for asking why and for closing. */
bool archive_open(struct archive **opened, const char *path, enum archive_opening opening);
void archive_close(struct archive *archive); /* What was not committed is dropped. */
const char *archive_error(const struct archive *archive);

size_t archive_bytes_used(const struct archive *archive); /* Free space in the file is left out. */
size_t archive_closed_rooms_in_memory(const struct archive *archive);

/* Adds to the log of a room that is new or live. `closed_at_ms` is CN_NEVER unless these are its
 * last bytes. */
void archive_append(struct archive *archive, const char *record, struct cn_span bytes,
                    int64_t closed_at_ms);

/* Makes all appends durable, with one sync. If it fails they are kept for the next try. */
bool archive_commit(struct archive *archive);

/* Adds up to `size_max` bytes of a log to `out`, and gives the size of the whole.
 * Fails with CN_ERR_NO_SUCH_RECORD or CN_ERR_LOG_DAMAGED. */
enum cn_error archive_read(struct archive *archive, const char *record, size_t offset,
                           size_t size_max, struct cn_buffer *out, size_t *log_size);

/* Valid only during the visit. */
struct archived_room {
    const char *record;
    int64_t closed_at_ms; /* CN_NEVER if it is live. */
    struct cn_span log;   /* Empty if it is damaged. */
};

enum archive_scope { ARCHIVE_LIVE_ROOMS, ARCHIVE_ALL_ROOMS };

/* Visits each room once, in no set order. The visitor must not use the archive. */
bool archive_walk(struct archive *archive, enum archive_scope scope,
                  void (*visit)(void *visitor, const struct archived_room *room), void *visitor);

/* Upkeep goes a short step at a time, so that commits can come between. */
bool archive_needs_tidying(const struct archive *archive);
bool archive_tidy(struct archive *archive);

/* Has tidying delete the rooms that closed by then, unless it is still deleting others. */
void archive_expire(struct archive *archive, int64_t closed_by_ms);
#endif
