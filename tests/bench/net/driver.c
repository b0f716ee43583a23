/* connectn-load for the benchmarks: it speaks the peers' formats too, and reads what the servers
 * spend. It prints one line of JSON. Each server is used once, so nobody leaves a room. */
#include <err.h>
#include <stdlib.h>
#include <time.h>

#include "clients/load/report.h"
#include "core/base/memory.h"
#include "tests/bench/net/peers.h"

constexpr int PIDS_MAX = 16;
constexpr int BURST_MAX = 10'000;
enum { OPTION_DIALECT = 256, OPTION_PID, OPTION_BURST, OPTION_IDLE };

struct options {
    struct cn_plan plan;
    const struct cn_dialect *dialect;
    pid_t pids[PIDS_MAX];
    size_t pid_count;
    bool is_idle;
};

const char *argp_program_version = "driver " CN_VERSION;

static const struct cn_dialect *find_dialect(const char *name)
{
    static const struct cn_dialect *const dialects[] = {
        &cn_tcp_dialect, &cn_websocket_dialect, &redis_dialect,       &durable_redis_dialect,
        &nats_dialect,   &colyseus_dialect,     &boardgameio_dialect, nullptr,
    };
    const struct cn_dialect *const *dialect = dialects;
    while (*dialect && strcmp((*dialect)->name, name) != 0) dialect++;
    return *dialect;
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &options->plan; return 0;
    case OPTION_DIALECT: options->dialect = find_dialect(text); return 0;
    case OPTION_PID:
        if (options->pid_count == PIDS_MAX) return E2BIG;
        options->pids[options->pid_count++] =
            (pid_t)cn_plan_count(state, "--pid", text, 1, INT32_MAX);
        return 0;
    case OPTION_BURST:
        options->plan.burst = cn_plan_count(state, "--burst", text, 1, BURST_MAX);
        return 0;
    case OPTION_IDLE: options->is_idle = true; return 0;
    case ARGP_KEY_END:
        if (!options->dialect || !options->pid_count)
            argp_error(state, "give a known --dialect and a --pid");
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {"dialect", OPTION_DIALECT, "NAME",
         .doc = "connectn, connectn-ws, redis, redis-durable, nats, colyseus or boardgameio"},
        {"pid", OPTION_PID, "PID", .doc = "A process whose CPU time to read; may be repeated"},
        {"burst", OPTION_BURST, "N", .doc = "Moves in a turn, in open rooms if more than 1"},
        {"idle", OPTION_IDLE, .doc = "Weigh the first process, empty and with everyone seated"},
        {},
    };
    static const struct argp_child children[] = {{.argp = &cn_plan_argp}, {}};
    static const struct argp argp = {.options = flags, .parser = take_option, .children = children};
    struct options options = {};
    argp_err_exit_status = CN_EXIT_USAGE;
    if (argp_parse(&argp, argc, argv, 0, nullptr, &options) != 0)
        errx(CN_EXIT_USAGE, "too many pids");
    return options;
}

/* User and system time, of all its threads. */
static double cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec spent;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &spent) != 0)
        errx(EXIT_FAILURE, "process %d is gone", pid);
    return (double)spent.tv_sec + (double)spent.tv_nsec / CN_NS_PER_S;
}

static double resident_bytes(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
    FILE *file = fopen(path, "r");
    char kib[32];
    if (!file || fscanf(file, "%*[^\n] Rss: %31s", kib) != 1)
        errx(EXIT_FAILURE, "process %d is gone", pid);
    fclose(file);
    return strtod(kib, nullptr) * 1024;
}

static cJSON *measure_play(struct cn_load *load, const struct options *options)
{
    if (!cn_load_seat(load) || !cn_load_warm_up(load, options->plan.warmup_s)) return nullptr;

    double cpu_s[PIDS_MAX];
    for (size_t i = 0; i < options->pid_count; i++) cpu_s[i] = cpu_seconds(options->pids[i]);
    if (!cn_load_measure(load, options->plan.seconds)) return nullptr;
    for (size_t i = 0; i < options->pid_count; i++)
        cpu_s[i] = cpu_seconds(options->pids[i]) - cpu_s[i];
    if (!cn_load_drain(load)) return nullptr;

    cJSON *report = cn_report_json(load);
    cJSON_AddItemToObject(report, "cpu_s", cJSON_CreateDoubleArray(cpu_s, (int)options->pid_count));
    return report;
}

static cJSON *measure_idle(struct cn_load *load, const struct options *options)
{
    double empty_bytes = resident_bytes(options->pids[0]);
    if (!cn_load_seat(load) || !cn_load_run_for(load, options->plan.seconds)) return nullptr;
    double seated_bytes = resident_bytes(options->pids[0]);

    /* A move in each room proves that everyone was really seated. */
    if (!cn_load_warm_up(load, 0) || !cn_load_drain(load)) return nullptr;

    cJSON *report = cn_must(cJSON_CreateObject());
    cJSON_AddNumberToObject(report, "empty_bytes", empty_bytes);
    cJSON_AddNumberToObject(report, "bytes_per_connection",
                            (seated_bytes - empty_bytes) / (double)load->member_count);
    return report;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct cn_load *load = cn_load_create(&options.plan, options.dialect);
    cJSON *report = options.is_idle ? measure_idle(load, &options) : measure_play(load, &options);
    if (!report) errx(EXIT_FAILURE, "%s", cn_buffer_text(&load->failure));
    cn_report_print_json(report);
    cn_load_destroy(load);
    return EXIT_SUCCESS;
}
