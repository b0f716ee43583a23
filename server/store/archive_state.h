/* What the parts of the archive share.
 *
 * A commit adds one row to the journal. Tidying later folds the journal into each room's pages.
 * Until then the bytes are also in memory, so the journal is read only at start-up. */
#ifndef SERVER_STORE_ARCHIVE_STATE_H
#define SERVER_STORE_ARCHIVE_STATE_H
#include <bsd/sys/queue.h>

#include "server/base/index.h"
#include "server/store/archive_file.h"

/* A room, for as long as it is live or has bytes that are not in its pages. */
struct tail {
    struct index_node by_record;
    char record[CN_RECORD_LENGTH + 1];
    int64_t number;
    int64_t closed_at_ms;
    size_t folded_size;

    struct cn_buffer unfolded;
    int64_t first_position; /* Of the oldest journal row that it needs. */
    TAILQ_ENTRY(tail) unfolded_link, closed_link;
};

struct archive {
    struct archive_file file;
    size_t bytes_used;

    struct index tails;
    int64_t last_number;
    TAILQ_HEAD(, tail) unfolded; /* By `first_position`. */
    TAILQ_HEAD(, tail) closed;
    size_t closed_count;

    /* A row's position is the sum of the sizes of those before it. */
    int64_t journal_start, journal_end;
    struct cn_buffer next_row;

    int64_t fold_before; /* The position that tidying is to bring the journal's start to. */
    bool is_expiring;
    int64_t expire_by_ms;
};

/* archive_tails.c */
struct tail *tail_create(struct archive *archive, int64_t number, const char *record);
void tail_destroy(struct archive *archive, struct tail *tail);
struct tail *tail_find(struct archive *archive, const char *record); /* Or null. */
struct tail *tail_of(struct index_node *node);                       /* Null for null. */
size_t tail_log_size(const struct tail *tail);

/* For bytes of the row at the journal's end. */
void tail_extend(struct archive *archive, struct tail *tail, struct cn_span bytes,
                 int64_t closed_at_ms);

/* Its first `size` bytes are now in its pages. This destroys a closed room's once all are. */
void tail_shorten(struct archive *archive, struct tail *tail, size_t size);

/* archive_journal.c */
void journal_recover(struct archive *archive);

/* archive_pages.c */
void pages_append(struct archive_file *file, int64_t room, size_t offset, struct cn_span bytes);
void pages_delete_from(struct archive_file *file, int64_t room, size_t offset);

/* Adds the bytes from `offset` to `end` to `out`, or returns false if some are missing. */
bool pages_read(struct archive_file *file, int64_t room, size_t offset, size_t end,
                struct cn_buffer *out);
#endif
