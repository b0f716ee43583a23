/* connectn-server: puts the parts together, and takes them apart again. */
#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <unistd.h>

#include "protocol/json_pool.h"
#include "server/base/log.h"
#include "server/driver.h"
#include "server/options.h"
#include "server/password_file.h"
#include "server/ports.h"
#include "server/store/memory.h"
#include "server/store/redis/import.h"
#include "server/store/redis/redis.h"
#include "server/store/sqlite.h"
#include "server/thinkers.h"

constexpr int DESCRIPTORS_RESERVED_MAX = 100'000; /* They take a megabyte in the kernel. */

struct server {
    uv_loop_t *loop;
    struct options options;
    struct context context;
    struct thinker *thinker;
    struct hub hub;
    struct driver driver;
    struct ports ports;
};

static int64_t epoch_us()
{
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return now.tv_sec * 1'000'000 + now.tv_usec;
}

/* Once there are threads, Linux stalls for 10 ms or more each time that it enlarges the table of
 * descriptors. Using a high one now makes it large from the start. */
static void reserve_descriptors(size_t count)
{
    int fd = fcntl(STDERR_FILENO, F_DUPFD, (int)CN_MIN(count, DESCRIPTORS_RESERVED_MAX));
    if (fd >= 0) close(fd);
}

static struct store *open_store(struct server *server)
{
    const struct options *options = &server->options;
    if (options->no_store) return memory_store_create(&server->context, options->keep_ms);
    if (options->redis)
        return redis_store_create(server->loop, &server->context, options->redis,
                                  options->redis_unsafe, options->keep_ms);
    return sqlite_store_create(server->loop, &server->context, options->db, options->keep_ms);
}

static int import_games(const struct options *options)
{
    bool is_whole =
        redis_import(options->import, options->redis, options->redis_unsafe, options->keep_ms);
    return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void announce(const struct server *server)
{
    const struct context *context = &server->context;
    log_note("connectn-server %s started with %zu rooms, for up to %zu connections", CN_VERSION,
             context->usage.rooms, context->limits.connections);
    ports_announce(&server->ports);
}

static void stop_listening(void *owner)
{
    struct server *server = owner;
    ports_stop(&server->ports);
}

static void finish(void *owner)
{
    struct server *server = owner;
    ports_close(&server->ports);
    thinkers_destroy(server->thinker);
    hub_finish(&server->hub);
}

int main(int argc, char **argv)
{
    /* A write to a closed peer, or past the limit on file size, is an error and no more. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    cn_json_use_pool();
    static struct server server;
    server.options = options_parse(argc, argv);
    server.loop = uv_default_loop();
    if (!server.loop || sodium_init() < 0) log_fatal("cannot start libuv or libsodium");
    if (server.options.import) return import_games(&server.options);
    server.context.read_clock_us = driver_read_clock_us;
    server.context.limits = server.options.limits;
    context_set_time(&server.context, epoch_us());
    reserve_descriptors(server.context.limits.connections);

    /* All that can be wrong with the flags is found before the store is touched. */
    const char *password_file = server.options.password_file;
    char *password = password_file ? password_file_read(password_file) : nullptr;
    ports_open(&server.ports, server.loop, &server.hub, &server.options);

    server.thinker = thinkers_create(server.loop);
    hub_init(&server.hub, &server.context, open_store(&server), server.thinker, password);
    free(password);
    server.driver = (struct driver){&server.hub, stop_listening, finish, .owner = &server};
    driver_start(&server.driver, server.loop);
    announce(&server);

    uv_run(server.loop, UV_RUN_DEFAULT);
    ports_finish(&server.ports);
    accounts_free(&server.context);
    log_note("stopped");
    return 0;
}
