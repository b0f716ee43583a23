/* simulate: runs worlds from successive seeds, and reports in TAP. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sim/world.h"

constexpr int WORLD_CPU_SECONDS_MAX = 120;

struct plan {
    uint64_t seed, steps;
};

[[noreturn]] static void exit_with_usage()
{
    errx(2, "usage: simulate [--seed FIRST] [--steps N] [--trace]");
}

static uint64_t read_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end) exit_with_usage();
    return number;
}

static struct plan read_plan(int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, nullptr, 'e'},
        {"steps", required_argument, nullptr, 's'},
        {"trace", no_argument, nullptr, 't'},
        {},
    };
    struct plan plan = {.seed = 1, .steps = 1'000'000};
    for (int option; (option = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        switch (option) {
        case 'e': plan.seed = read_number(optarg); break;
        case 's': plan.steps = read_number(optarg); break;
        case 't': is_tracing = true; break;
        default: exit_with_usage();
        }
    }
    if (optind < argc || plan.steps == 0) exit_with_usage();
    return plan;
}

static void run_worlds(struct plan *plan)
{
    for (;; plan->seed++) {
        /* So that an endless loop also names its seed. */
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {WORLD_CPU_SECONDS_MAX}},
                  nullptr);
        world_run(plan->seed);
        if (tally.steps >= plan->steps) break;
    }
    printf("# %" PRIu64 " steps, %" PRIu64 " lines checked, %" PRIu64 " games, %" PRIu64
           " moves\n# %" PRIu64 " crashes, %" PRIu64 " lost batches, %" PRIu64
           " failed commits, %" PRIu64 " lost races\n",
           tally.steps, tally.lines, tally.events[CN_EVENT_START], tally.events[CN_EVENT_MOVE],
           tally.crashes, tally.lost_batches, tally.failed_commits, tally.lost_races);
}

int main(int argc, char **argv)
{
    /* A child does the work, so that the seed is reported however it dies. */
    struct plan *plan =
        mmap(nullptr, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (plan == MAP_FAILED) err(EXIT_FAILURE, "mmap");
    *plan = read_plan(argc, argv);
    uint64_t first_seed = plan->seed;
    pid_t child = fork();
    if (child == 0) {
        run_worlds(plan);
        return EXIT_SUCCESS;
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) err(EXIT_FAILURE, "fork");

    if (status == 0) {
        printf("ok 1 seeds %" PRIu64 " to %" PRIu64 "\n1..1\n", first_seed, plan->seed);
        return EXIT_SUCCESS;
    }
    printf("not ok 1 seed %" PRIu64 ": see it with %s --seed %" PRIu64
           " --steps %d --trace\n1..1\n",
           plan->seed, argv[0], plan->seed, WORLD_STEPS);
    return EXIT_FAILURE;
}
