/* connectn-load: plays many games at once on a server, and says how it coped. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "clients/load/dialect.h"
#include "clients/load/report.h"

enum { OPTION_JSON = 256 };

struct options {
    struct cn_plan plan;
    bool json;
};

const char *argp_program_version = "connectn-load " CN_VERSION;

static struct cn_load *running; /* For the signal handler. */

static error_t take_option(int key, char *, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &options->plan; return 0;
    case OPTION_JSON: options->json = true; return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {.name = "json", .key = OPTION_JSON, .doc = "Print the result as one line of JSON"},
        {},
    };
    static const struct argp_child children[] = {{.argp = &cn_plan_argp}, {}};
    static const struct argp argp = {
        .options = flags,
        .parser = take_option,
        .children = children,
        .doc = "Plays many games at once on a ConnectN server, checks every move that arrives, and "
               "prints the throughput and the delays.\v"
               "A delay runs from when a move was sent, or with --pace from when it was due, until "
               "the opponent or a spectator has it. Ctrl-C ends the run early, with its result. "
               "For more than a few hundred connections, start the server with --no-limits.\n\n"
               "Example:  connectn-load --rooms 20 --spectators 5 --pace 2",
    };
    struct options options = {};
    argp_err_exit_status = CN_EXIT_USAGE;
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    return options;
}

static void stop(int)
{
    running->is_stopped = true;
}

/* The first signal lets the members leave their rooms. A second ends the program. */
static void on_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

static bool play(struct cn_load *load)
{
    if (!cn_load_seat(load)) return false;
    fprintf(stderr, "all %zu have joined\n", load->member_count);
    return cn_load_warm_up(load, load->plan->warmup_s) &&
           cn_load_measure(load, load->plan->seconds) && cn_load_drain(load);
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);

    /* Names that neither real players nor another run will have. */
    uint32_t run_id;
    char room_prefix[sizeof "load-12345678-"];
    if (getentropy(&run_id, sizeof run_id) != 0) err(EXIT_FAILURE, "cannot get a random name");
    snprintf(room_prefix, sizeof room_prefix, "load-%08x-", run_id);
    options.plan.room_prefix = room_prefix;

    bool websocket = options.plan.websocket;
    running = cn_load_create(&options.plan, websocket ? &cn_websocket_dialect : &cn_tcp_dialect);
    running->on_second = cn_report_progress;
    on_signals(stop);

    bool has_result = play(running);
    if (has_result && options.json) cn_report_print_json(cn_report_json(running));
    if (has_result && !options.json) cn_report_text(running);
    bool succeeded = cn_load_leave(running);
    if (!succeeded) warnx("%s", cn_buffer_text(&running->failure));

    on_signals(SIG_DFL);
    cn_load_destroy(running);
    free(options.plan.password);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
