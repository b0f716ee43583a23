#include "server/store/archive_file.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int APPLICATION_ID = 0x436f6e4e; /* "ConN" */
constexpr int APPLICATION_ID_OFFSET = 68;
constexpr int FORMAT_VERSION = 1;
constexpr int BUSY_WAIT_MS = 1000;
constexpr int OWNER_ONLY = 0600;

static const char schema[] =
    "CREATE TABLE journal (position INTEGER PRIMARY KEY, runs BLOB NOT NULL);"
    "CREATE TABLE rooms (number INTEGER PRIMARY KEY, record TEXT UNIQUE, size INTEGER NOT NULL,"
    " closed_at INTEGER);"
    "CREATE INDEX rooms_by_closing ON rooms (closed_at);"
    "CREATE TABLE pages (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);";

/* Debian's default for secure_delete would write each journal page a second time. The size limit
 * takes back what the WAL grew by during a backup. Writes go to the ends of tables, so a small
 * cache does. */
static const char settings[] = "PRAGMA synchronous = FULL;"
                               "PRAGMA cache_size = 64;"
                               "PRAGMA secure_delete = FAST;"
                               "PRAGMA journal_size_limit = 16777216;";

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

void file_fail(struct archive_file *file, const char *format, ...)
{
    if (file->failed) return;
    file->failed = true;
    va_list arguments;
    va_start(arguments);
    vsnprintf(file->error, sizeof file->error, format, arguments);
    va_end(arguments);
}

static void check(struct archive_file *file, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
    int cause = result == SQLITE_IOERR || result == SQLITE_CANTOPEN ? errno : 0;
    if (cause)
        file_fail(file, "%s (%s)", sqlite3_errmsg(file->db), strerror(cause));
    else
        file_fail(file, "%s", sqlite3_errmsg(file->db));
}

static void run_script(struct archive_file *file, const char *script)
{
    if (!file->failed) check(file, sqlite3_exec(file->db, script, nullptr, nullptr, nullptr));
}

static sqlite3_stmt *find_statement(struct archive_file *file, const char *sql)
{
    const struct prepared *known = (struct prepared *)file->statements.data;
    for (size_t i = 0; i < file->statements.size / sizeof *known; i++)
        if (known[i].sql == sql) return known[i].statement;

    struct prepared fresh = {sql};
    check(file, sqlite3_prepare_v2(file->db, sql, -1, &fresh.statement, nullptr));
    if (fresh.statement) cn_buffer_add(&file->statements, &fresh, sizeof fresh);
    return fresh.statement;
}

sqlite3_stmt *file_prepare(struct archive_file *file, const char *sql, const int64_t *numbers,
                           size_t count)
{
    sqlite3_stmt *statement = file->failed ? nullptr : find_statement(file, sql);
    for (size_t i = 0; statement && i < count; i++)
        sqlite3_bind_int64(statement, (int)i + 1, numbers[i]);
    return statement;
}

bool file_step(struct archive_file *file, sqlite3_stmt *statement)
{
    int result = file->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (result == SQLITE_ROW) return true;
    check(file, result);
    sqlite3_reset(statement);
    return false;
}

int64_t file_finish(struct archive_file *file, sqlite3_stmt *statement)
{
    int64_t number = 0;
    while (file_step(file, statement)) number = sqlite3_column_int64(statement, 0);
    return number;
}

int64_t file_run(struct archive_file *file, const char *sql)
{
    return file_finish(file, file_prepare(file, sql, nullptr, 0));
}

struct cn_span file_column_bytes(sqlite3_stmt *statement, int column)
{
    const char *data = sqlite3_column_blob(statement, column);
    return (struct cn_span){data ? data : "", (size_t)sqlite3_column_bytes(statement, column)};
}

bool file_settle(struct archive_file *file)
{
    if (!file->failed) return true;
    if (file->db && !sqlite3_get_autocommit(file->db))
        sqlite3_exec(file->db, "ROLLBACK", nullptr, nullptr, nullptr);
    file->failed = false;
    return false;
}

size_t file_bytes_used(struct archive_file *file)
{
    int64_t pages = file_run(file, "PRAGMA page_count") - file_run(file, "PRAGMA freelist_count");
    return (size_t)(pages * file_run(file, "PRAGMA page_size"));
}

/* SQLite would repair another program's file on opening it, and would take a very short one for
 * empty, so the first look is our own. */
static bool has_our_header(int descriptor)
{
    uint32_t id = 0;
    return pread(descriptor, &id, sizeof id, APPLICATION_ID_OFFSET) == sizeof id &&
           ntohl(id) == APPLICATION_ID;
}

/* A flock on the file itself holds by any name, and does not meet SQLite's POSIX locks. Closing
 * any descriptor of the file would drop those, so this one must outlive the connection. */
static void claim(struct archive_file *file, const char *path, enum archive_opening opening)
{
    bool may_create = opening == ARCHIVE_MAY_CREATE;
    struct stat status;
    file->lock = open(path, O_RDWR | O_CLOEXEC | (may_create ? O_CREAT : 0), OWNER_ONLY);
    if (file->lock >= 0) file->path = realpath(path, nullptr); /* Never ":memory:", nor a URI. */

    if (!file->path || flock(file->lock, LOCK_EX | LOCK_NB) || fstat(file->lock, &status)) {
        file_fail(file, "%s",
                  errno == EWOULDBLOCK ? "another server has it open" : strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        file_fail(file, "it is not a regular file");
    } else if (status.st_size == 0 && may_create) {
        fchmod(file->lock, OWNER_ONLY);
    } else if (!has_our_header(file->lock)) {
        file_fail(file, "it is not a ConnectN database");
    }
}

/* Before the switch to WAL, so that the file's own header says whose it is from the first. */
static void create_schema(struct archive_file *file)
{
    char *script = cn_must(
        sqlite3_mprintf("BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d; %s COMMIT",
                        APPLICATION_ID, FORMAT_VERSION, schema));
    run_script(file, script);
    sqlite3_free(script);
}

static void check_version(struct archive_file *file)
{
    long long version = file_run(file, "PRAGMA user_version");
    if (version == FORMAT_VERSION) return;
    file_fail(file, "its format, %lld, is %s; this release reads format %d", version,
              version > FORMAT_VERSION ? "from a newer release" : "unknown", FORMAT_VERSION);
}

static void disconnect(struct archive_file *file)
{
    const struct prepared *known = (struct prepared *)file->statements.data;
    for (size_t i = 0; i < file->statements.size / sizeof *known; i++)
        sqlite3_finalize(known[i].statement);
    cn_buffer_finish(&file->statements);
    sqlite3_close(file->db);
    file->db = nullptr;
}

static bool connect_as(struct archive_file *file, bool is_exclusive)
{
    disconnect(file);
    file->is_exclusive = is_exclusive;
    check(file, sqlite3_open_v2(file->path, &file->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                nullptr));
    sqlite3_busy_timeout(cn_must(file->db), BUSY_WAIT_MS);
    /* Closing a file that is refused must not write to it. */
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, nullptr);
    if (is_exclusive) run_script(file, "PRAGMA locking_mode = EXCLUSIVE");
    run_script(file, settings);
    if (file_run(file, "PRAGMA page_count") == 0) create_schema(file);
    check_version(file);
    run_script(file, "PRAGMA journal_mode = WAL");
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, file->failed, nullptr);
    return file_settle(file);
}

/* Sharing the file takes 32 KB for the WAL's index. Without that space, it is kept in memory. */
static bool connect_as_space_allows(struct archive_file *file)
{
    return connect_as(file, false) || connect_as(file, true);
}

void file_adapt_to_space(struct archive_file *file, bool was_written)
{
    if (!was_written) /* Once it is emptied, the WAL is written over and need not grow. */
        sqlite3_wal_checkpoint(file->db, nullptr);
    else if (file->is_exclusive)
        connect_as_space_allows(file);
}

bool file_open(struct archive_file *file, const char *path, enum archive_opening opening)
{
    *file = (struct archive_file){};
    claim(file, path, opening);
    return file_settle(file) && connect_as_space_allows(file);
}

void file_close(struct archive_file *file)
{
    disconnect(file);
    if (file->lock >= 0) close(file->lock);
    free(file->path);
}
