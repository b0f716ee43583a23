/* The archive, against a model that keeps every log in memory. */
#include <ftw.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/store/archive.h"
#include "tests/unit/unit.h"

constexpr int ROOMS_MAX = 4000;
constexpr int MEGABYTE = 1 << 20;

struct model_room {
    struct cn_buffer log;
    int64_t closed_at_ms;
    int visits;
    bool is_deleted;
    char record[CN_RECORD_LENGTH + 1];
};

static struct model_room rooms[ROOMS_MAX];
static size_t room_count;
static struct archive *archive;
static char folder[32], path[64];
static unsigned seed;

static size_t random_below(size_t bound)
{
    return (size_t)rand_r(&seed) % bound;
}

static void open_archive()
{
    bool opened = archive_open(&archive, path, ARCHIVE_MAY_CREATE);
    ck_assert_msg(opened, "%s", archive_error(archive));
}

static void reopen()
{
    archive_close(archive);
    open_archive();
}

static void set_up()
{
    snprintf(folder, sizeof folder, "/tmp/archive-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/games.db", folder);
    signal(SIGXFSZ, SIG_IGN);
    open_archive();
}

static int remove_entry(const char *name, const struct stat *, int, struct FTW *)
{
    return remove(name);
}

static void tear_down()
{
    archive_close(archive);
    while (room_count) cn_buffer_finish(&rooms[--room_count].log);
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

/* Check reports through a file, so nothing may be asserted while there is a limit. */
static void limit_file_size(rlim_t size)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY});
}

static bool run_sql(const char *sql)
{
    sqlite3 *db;
    sqlite3_open(path, &db);
    int result = sqlite3_exec(db, sql, nullptr, nullptr, nullptr);
    sqlite3_close(db);
    return result == SQLITE_OK;
}

static struct model_room *new_room()
{
    struct model_room *room = &rooms[room_count];
    *room = (struct model_room){.closed_at_ms = CN_NEVER};
    snprintf(room->record, sizeof room->record, "%032zu", room_count++);
    return room;
}

static struct model_room *append(struct model_room *room, size_t size, int64_t closed_at_ms)
{
    char *bytes = cn_buffer_reserve(&room->log, size);
    for (size_t i = 0; i < size; i++) bytes[i] = (char)random_below(256);
    room->log.size += size;
    room->closed_at_ms = closed_at_ms;
    archive_append(archive, room->record, (struct cn_span){bytes, size}, closed_at_ms);
    return room;
}

static void commit()
{
    ck_assert(archive_commit(archive));
}

static int tidy_fully()
{
    int steps = 0;
    for (; archive_needs_tidying(archive); steps++) ck_assert(archive_tidy(archive));
    return steps;
}

static int expire(int64_t closed_by_ms)
{
    archive_expire(archive, closed_by_ms);
    for (size_t i = 0; i < room_count; i++)
        if (rooms[i].closed_at_ms <= closed_by_ms) rooms[i].is_deleted = true;
    return tidy_fully();
}

static void fold_all()
{
    expire(0);
}

static enum cn_error read_whole(const struct model_room *room)
{
    struct cn_buffer log = {};
    enum cn_error error = archive_read(archive, room->record, 0, SIZE_MAX, &log, &(size_t){});
    cn_buffer_finish(&log);
    return error;
}

static void check_piece(const struct model_room *room)
{
    size_t offset = random_below(room->log.size + 1), size_max = 1 + random_below(5000), log_size;
    struct cn_buffer piece = {};
    enum cn_error error = archive_read(archive, room->record, offset, size_max, &piece, &log_size);
    ck_assert_int_eq(error, room->is_deleted ? CN_ERR_NO_SUCH_RECORD : CN_OK);
    if (error) return;
    ck_assert(log_size == room->log.size && piece.size == CN_MIN(size_max, log_size - offset) &&
              memcmp(cn_buffer_text(&piece), room->log.data + offset, piece.size) == 0);
    cn_buffer_finish(&piece);
}

static void check_visit(void *, const struct archived_room *stored)
{
    struct model_room *room = &rooms[strtoul(stored->record, nullptr, 10)];
    room->visits++;
    ck_assert(stored->closed_at_ms == room->closed_at_ms && stored->log.size == room->log.size &&
              memcmp(stored->log.data, room->log.data, room->log.size) == 0);
}

static void check_all()
{
    ck_assert(archive_walk(archive, ARCHIVE_ALL_ROOMS, check_visit, nullptr));
    ck_assert(archive_walk(archive, ARCHIVE_LIVE_ROOMS, check_visit, nullptr));
    for (struct model_room *room = rooms; room < rooms + room_count; room++) {
        ck_assert_int_eq(room->visits, !room->is_deleted + (room->closed_at_ms == CN_NEVER));
        room->visits = 0;
        check_piece(room);
    }
}

static void append_at_random(int64_t now_ms)
{
    struct model_room *room = room_count ? &rooms[random_below(room_count)] : new_room();
    if (room->closed_at_ms != CN_NEVER) room = new_room();
    size_t size_max = random_below(100) ? 2500 : MEGABYTE;
    append(room, 1 + random_below(size_max), random_below(3) ? CN_NEVER : now_ms);
}

START_TEST(logs_survive_any_mix_of_commits_tidying_failures_and_restarts)
{
    seed = (unsigned)_i;
    for (int64_t now_ms = 1; now_ms <= 150; now_ms++) {
        for (size_t count = 1 + random_below(25); count--;) append_at_random(now_ms);
        if (random_below(4) == 0) {
            limit_file_size(random_below(MEGABYTE));
            archive_commit(archive);
            archive_tidy(archive);
            limit_file_size(RLIM_INFINITY);
        }
        commit();
        if (random_below(3)) ck_assert(archive_tidy(archive));
        if (random_below(80) == 0) tidy_fully(), expire(now_ms / 2);
        if (random_below(20) == 0) reopen(), check_all();
        check_piece(&rooms[random_below(room_count)]);
    }
    check_all();
}
END_TEST

START_TEST(a_long_log_is_folded_in_steps_and_is_whole_after_each)
{
    append(new_room(), 5 * (size_t)MEGABYTE, 7);
    commit();
    int steps = 0;
    for (; archive_needs_tidying(archive); steps++) {
        ck_assert(archive_tidy(archive));
        reopen();
        check_all();
    }
    ck_assert_int_gt(steps, 4);
}
END_TEST

START_TEST(the_journal_stays_bounded_with_one_step_to_a_commit)
{
    for (int i = 0; i < 2000; i++) new_room();
    size_t logged = 0;
    for (int round = 0; round < 40; round++) {
        for (size_t i = 0; i < room_count; i++, logged += 500) append(&rooms[i], 500, CN_NEVER);
        commit();
        ck_assert(archive_tidy(archive));
    }
    ck_assert_uint_lt(archive_bytes_used(archive), 2 * logged);
    ck_assert(run_sql("CREATE TEMP TABLE journal_size (bytes CHECK (bytes < 32e6));"
                      "INSERT INTO journal_size SELECT total(length(runs)) FROM journal"));
}
END_TEST

START_TEST(what_is_not_committed_is_dropped)
{
    struct model_room *room = append(new_room(), 10, CN_NEVER);
    commit();
    archive_append(archive, room->record, (struct cn_span){"lost", 4}, 1);
    archive_expire(archive, 0);
    tidy_fully();
    reopen();
    check_all();
}
END_TEST

START_TEST(a_commit_that_failed_lands_once)
{
    append(new_room(), 10, CN_NEVER);
    limit_file_size(0);
    int successes = archive_commit(archive);
    successes += archive_commit(archive);
    limit_file_size(RLIM_INFINITY);
    ck_assert_int_eq(successes, 0);
    ck_assert_pstr_ne(strstr(archive_error(archive), "too large"), nullptr);
    commit();
    reopen();
    check_all();
}
END_TEST

START_TEST(it_opens_on_a_full_disk_and_can_be_backed_up_once_space_returns)
{
    struct model_room *room = append(new_room(), 10, CN_NEVER);
    commit();
    archive_close(archive);
    limit_file_size(0);
    bool opened = archive_open(&archive, path, ARCHIVE_MUST_EXIST);
    limit_file_size(RLIM_INFINITY);
    ck_assert_msg(opened, "%s", archive_error(archive));
    check_all();

    append(room, 10, CN_NEVER);
    commit();
    ck_assert(run_sql("SELECT * FROM journal"));
    check_all();
}
END_TEST

START_TEST(expiry_frees_the_space_of_old_rooms_in_steps_and_for_good)
{
    append(new_room(), 100, CN_NEVER);
    append(new_room(), 100, 11);
    append(new_room(), 3 * (size_t)MEGABYTE, 10);
    for (int i = 0; i < 500; i++) append(new_room(), 100, 9);
    commit();
    fold_all();
    ck_assert_uint_gt(archive_bytes_used(archive), 3 * (size_t)MEGABYTE);

    append(new_room(), 100, 10);
    commit();
    ck_assert_int_gt(expire(10), 8);
    ck_assert_uint_lt(archive_bytes_used(archive), MEGABYTE / 16);
    reopen();
    check_all();
}
END_TEST

START_TEST(a_log_that_is_half_deleted_is_not_served)
{
    struct model_room *room = append(new_room(), 3 * (size_t)MEGABYTE, 10);
    commit();
    fold_all();
    archive_expire(archive, 10);
    ck_assert(archive_tidy(archive));
    ck_assert_uint_gt(archive_bytes_used(archive), MEGABYTE);
    room->is_deleted = true;
    reopen();
    check_all();
}
END_TEST

static void count_empty(void *count, const struct archived_room *stored)
{
    *(int *)count += stored->log.size == 0;
}

START_TEST(a_missing_page_spoils_only_its_own_room)
{
    struct model_room *spoilt = append(new_room(), 3500, CN_NEVER);
    struct model_room *sound = append(new_room(), 3500, CN_NEVER);
    commit();
    fold_all();
    ck_assert(run_sql("DELETE FROM pages WHERE id = (SELECT min(id) + 1 FROM pages)"));
    reopen();
    ck_assert_int_eq(read_whole(spoilt), CN_ERR_LOG_DAMAGED);
    ck_assert_int_eq(read_whole(sound), CN_OK);
    int empty = 0;
    ck_assert(archive_walk(archive, ARCHIVE_LIVE_ROOMS, count_empty, &empty));
    ck_assert_int_eq(empty, 1);
}
END_TEST

static const struct {
    const char *sql, *cause;
} spoilings[] = {
    {"PRAGMA user_version = 2", "newer"},
    {"PRAGMA user_version = 0", "unknown"},
    {"PRAGMA application_id = 1", "not a ConnectN database"},
    {"UPDATE journal SET runs = substr(runs, 1, length(runs) - 1)", "journal is damaged"},
    {"DELETE FROM journal WHERE position = (SELECT position FROM journal LIMIT 1 OFFSET 1)",
     "journal is damaged"},
    {"INSERT INTO rooms VALUES (9, NULL, 0, NULL)", "rooms is damaged"},
    {"DROP TABLE rooms", "no such table"},
};

START_TEST(a_file_that_cannot_be_trusted_is_refused_with_the_cause)
{
    for (int i = 0; i < 3; i++) append(new_room(), 10, CN_NEVER), commit();
    archive_close(archive);
    ck_assert(run_sql(spoilings[_i].sql));
    ck_assert(!archive_open(&archive, path, ARCHIVE_MAY_CREATE));
    ck_assert_msg(strstr(archive_error(archive), spoilings[_i].cause), "%s",
                  archive_error(archive));
}
END_TEST

START_TEST(a_file_is_made_only_if_asked_and_only_for_its_owner)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0600);
    archive_close(archive);
    unlink(path);
    ck_assert(!archive_open(&archive, path, ARCHIVE_MUST_EXIST));
    ck_assert_int_ne(access(path, F_OK), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, logs_survive_any_mix_of_commits_tidying_failures_and_restarts, 0, 3);
    tcase_add_test(tests, a_long_log_is_folded_in_steps_and_is_whole_after_each);
    tcase_add_test(tests, the_journal_stays_bounded_with_one_step_to_a_commit);
    tcase_add_test(tests, what_is_not_committed_is_dropped);
    tcase_add_test(tests, a_commit_that_failed_lands_once);
    tcase_add_test(tests, it_opens_on_a_full_disk_and_can_be_backed_up_once_space_returns);
    tcase_add_test(tests, expiry_frees_the_space_of_old_rooms_in_steps_and_for_good);
    tcase_add_test(tests, a_log_that_is_half_deleted_is_not_served);
    tcase_add_test(tests, a_missing_page_spoils_only_its_own_room);
    tcase_add_loop_test(tests, a_file_that_cannot_be_trusted_is_refused_with_the_cause, 0,
                        CN_COUNT_OF(spoilings));
    tcase_add_test(tests, a_file_is_made_only_if_asked_and_only_for_its_owner);
}
