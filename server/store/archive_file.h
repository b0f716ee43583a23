/* The archive's file: claiming it, checking what it is, and running statements on it. */
#ifndef SERVER_STORE_ARCHIVE_FILE_H
#define SERVER_STORE_ARCHIVE_FILE_H
#include <sqlite3.h>

#include "core/base/memory.h"
#include "server/store/archive.h"

/* After a failure, statements do nothing until file_settle(), so a caller can run several and
 * check once. */
struct archive_file {
    char *path;
    int lock;
    sqlite3 *db;
    bool is_exclusive; /* There was no space for the index that lets other programs read it. */
    struct cn_buffer statements;
    bool failed;
    char error[160];
};

bool file_open(struct archive_file *file, const char *path, enum archive_opening opening);
void file_close(struct archive_file *file); /* Even if it did not open. */

[[gnu::format(printf, 2, 3)]]
void file_fail(struct archive_file *file, const char *format, ...);

/* Rolls back an unfinished transaction. Returns whether all went well since the last call. */
bool file_settle(struct archive_file *file);

/* Call after each write, with what file_settle() said of it. */
void file_adapt_to_space(struct archive_file *file, bool was_written);

/* `sql` must be a literal. The numbers are bound to its first parameters. Null after a failure. */
sqlite3_stmt *file_prepare(struct archive_file *file, const char *sql, const int64_t *numbers,
                           size_t count);
#define FILE_PREPARE(file, sql, ...) \
    file_prepare(file, sql, (int64_t[]){__VA_ARGS__}, CN_COUNT_OF(((int64_t[]){__VA_ARGS__})))

/* Returns whether there is another row. Call it until there is not. */
bool file_step(struct archive_file *file, sqlite3_stmt *statement);

/* These run a statement to its end, and return the number that it yields, or 0. */
int64_t file_finish(struct archive_file *file, sqlite3_stmt *statement);
int64_t file_run(struct archive_file *file, const char *sql);

struct cn_span file_column_bytes(sqlite3_stmt *statement, int column);
size_t file_bytes_used(struct archive_file *file);
#endif
