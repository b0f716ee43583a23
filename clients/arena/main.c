/* connectn-arena: a tournament between bots, on a server of its own. */
#include <argp.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/arena/json.h"
#include "clients/arena/report.h"
#include "clients/arena/search_path.h"
#include "clients/arena/table.h"

const char *argp_program_version = "connectn-arena " CN_VERSION;

/* Records are kept for 86 seconds, so that a long tournament does not fill the memory. */
static const char server_command[] =
    "exec connectn-server --port 0 --no-http --no-store --no-limits --keep-records 0.001 >&2";
static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct arena {
    uv_loop_t loop;
    struct cn_hall hall;
    struct cn_job server;
    struct cn_table *tables;
    uint32_t table_count;
    uv_signal_t signals[CN_COUNT_OF(stop_signals)];
    struct cn_progress progress;
    uint64_t began_ns;
    double seconds; /* How long it took, once it has stopped. */
    bool has_stopped;
    int exit_status;
};

static double seconds_so_far(const struct arena *arena)
{
    return (double)(uv_hrtime() - arena->began_ns) / 1e9;
}

/* Closes all that keeps the loop running. Signals are still caught, so that a second Ctrl-C does
 * not cost the results. */
static void stop(struct arena *arena, int exit_status)
{
    if (arena->has_stopped) return;
    arena->has_stopped = true;
    arena->exit_status = exit_status;
    arena->seconds = seconds_so_far(arena);
    cn_report_erase_progress(&arena->progress);
    for (uint32_t i = 0; i < arena->table_count; i++) cn_table_close(&arena->tables[i]);
    cn_job_close(&arena->server);
}

static void on_signal(uv_signal_t *handle, int number)
{
    stop(handle->data, 128 + number);
}

static void on_scored(struct cn_hall *hall, const struct cn_game *game)
{
    struct arena *arena = CN_CONTAINER_OF(hall, struct arena, hall);
    cn_report_mishap(&arena->progress, &hall->tournament, game);
    cn_report_progress(&arena->progress, &hall->tournament, seconds_so_far(arena));
    if (cn_tournament_is_over(&hall->tournament)) stop(arena, EXIT_SUCCESS);
}

static void on_failure(struct cn_hall *hall, const char *what, const char *why)
{
    struct arena *arena = CN_CONTAINER_OF(hall, struct arena, hall);
    stop(arena, EXIT_FAILURE);
    warnx("%s: %s", what, why);
    char *log = cn_job_printable_stderr(&arena->server);
    if (log) fprintf(stderr, "The server's output:\n%s", log);
    free(log);
}

static void on_server_gone(struct cn_job *server)
{
    struct cn_buffer why = {};
    cn_describe_exit(&why, server->wait_status);
    struct arena *arena = CN_CONTAINER_OF(server, struct arena, server);
    on_failure(&arena->hall, "connectn-server stopped", cn_buffer_text(&why));
    cn_buffer_finish(&why);
}

static void look_for_port(struct cn_job *server)
{
    static const char announcement[] = "listening on tcp://" CN_ARENA_HOST ":";
    const char *line = strstr(cn_buffer_text(&server->stderr_tail), announcement);
    if (!line || !strchr(line, '\n')) return;
    int port = (int)strtol(line + strlen(announcement), nullptr, 10);
    server->on_stderr = nullptr;

    struct arena *arena = CN_CONTAINER_OF(server, struct arena, server);
    for (uint32_t i = 0; i < arena->table_count; i++) cn_table_start(&arena->tables[i], port);
}

static void open_arena(struct arena *arena, const struct cn_arena_options *options)
{
    *arena = (struct arena){
        .hall = {.path_variable = cn_search_path_for_bots(),
                 .on_scored = on_scored,
                 .on_failure = on_failure},
        .server = {.on_stderr = look_for_port,
                   .on_exit = on_server_gone,
                   .on_lost = on_server_gone},
        .began_ns = uv_hrtime(),
    };
    int status = uv_loop_init(&arena->loop);
    if (status < 0) errx(EXIT_FAILURE, "cannot make an event loop: %s", uv_strerror(status));
    cn_tournament_init(&arena->hall.tournament, options);

    cn_job_open(&arena->server, &arena->loop);
    arena->table_count = (uint32_t)CN_MIN(options->concurrency, arena->hall.tournament.planned);
    arena->tables = cn_alloc(arena->table_count * sizeof *arena->tables);
    for (uint32_t i = 0; i < arena->table_count; i++)
        cn_table_open(&arena->tables[i], &arena->hall, &arena->loop);

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < CN_COUNT_OF(stop_signals); i++) {
        uv_signal_t *handle = &arena->signals[i];
        uv_signal_init(&arena->loop, handle);
        handle->data = arena;
        uv_unref((uv_handle_t *)handle);
        /* Under nohup, a hang-up is meant to be ignored. */
        if (stop_signals[i] == SIGHUP && signal(SIGHUP, SIG_IGN) == SIG_IGN) continue;
        uv_signal_start(handle, on_signal, stop_signals[i]);
    }
}

static void play(struct arena *arena)
{
    cn_report_plan(&arena->hall.tournament);
    cn_report_progress(&arena->progress, &arena->hall.tournament, 0);
    char *path_variable = cn_search_path_for_server();
    cn_job_start(&arena->server, server_command, (const char *[]){path_variable, nullptr});
    free(path_variable);
    uv_run(&arena->loop, UV_RUN_DEFAULT);
}

static void finish_arena(struct arena *arena)
{
    for (uint32_t i = 0; i < arena->table_count; i++) cn_table_finish(&arena->tables[i]);
    cn_job_finish(&arena->server);
    for (size_t i = 0; i < CN_COUNT_OF(arena->signals); i++)
        uv_close((uv_handle_t *)&arena->signals[i], nullptr);
    uv_run(&arena->loop, UV_RUN_DEFAULT);
    uv_loop_close(&arena->loop);
    cn_tournament_finish(&arena->hall.tournament);
    free(arena->hall.path_variable);
    free(arena->tables);
}

/* Finds a bad path before the games are played, and leaves earlier results as they are. */
static void check_writable(const char *path)
{
    FILE *file = fopen(path, "a");
    if (!file) err(CN_EXIT_USAGE, "cannot write %s", path);
    fclose(file);
}

static bool save_results(const struct arena *arena, const char *path)
{
    struct cn_buffer json = {};
    cn_results_write(&json, &arena->hall.tournament, arena->seconds);
    FILE *file = fopen(path, "w");
    bool is_saved = file && fwrite(json.data, json.size, 1, file) == 1;
    if (file && fclose(file) != 0) is_saved = false;
    if (!is_saved) warn("cannot write %s", path);
    cn_buffer_finish(&json);
    return is_saved;
}

/* Returns the exit status. */
static int publish(const struct arena *arena, const char *json_path)
{
    const struct cn_tournament *tournament = &arena->hall.tournament;
    if (arena->exit_status == EXIT_FAILURE && tournament->scored == 0) return EXIT_FAILURE;
    bool is_saved = !json_path || save_results(arena, json_path);
    cn_report_results(tournament, arena->seconds);
    bool is_printed = fflush(stdout) == 0;
    if (!is_printed) warn("cannot print the results");
    return is_saved && is_printed ? arena->exit_status : EXIT_FAILURE;
}

/* Bots inherit the environment, and would fail here with settings that are meant for elsewhere. */
static void forget_other_servers()
{
    unsetenv("CONNECTN_PASSWORD");
    unsetenv("CONNECTN_ROOM_PASSWORD");
    unsetenv("CONNECTN_TLS");
    unsetenv("CONNECTN_CA_FILE");
}

int main(int argc, char **argv)
{
    struct cn_arena_options options;
    cn_arena_options_parse(&options, argc, argv);
    if (options.json_path) check_writable(options.json_path);
    forget_other_servers();

    struct arena arena;
    open_arena(&arena, &options);
    play(&arena);
    int exit_status = publish(&arena, options.json_path);
    finish_arena(&arena);
    cn_arena_options_finish(&options);
    return exit_status;
}
