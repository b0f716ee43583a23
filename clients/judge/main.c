/* connectn-judge: says of each move whether it wins. */
#include <argp.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "clients/judge/judge.h"

constexpr int EXIT_BAD_INPUT = 2;
enum { OPTION_DIAGONALS = 256, OPTION_NO_DIAGONALS };

struct options {
    enum cn_judge_diagonals diagonals;
    const char *file; /* Null for standard input. */
};

const char *argp_program_version = "connectn-judge " CN_VERSION;

static error_t take_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case OPTION_DIAGONALS: options->diagonals = CN_JUDGE_DIAGONALS; return 0;
    case OPTION_NO_DIAGONALS: options->diagonals = CN_JUDGE_NO_DIAGONALS; return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0) argp_error(state, "give at most one FILE");
        options->file = strcmp(argument, "-") == 0 ? nullptr : argument;
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {.name = "diagonals", .key = OPTION_DIAGONALS, .doc = "Diagonal runs win"},
        {.name = "no-diagonals", .key = OPTION_NO_DIAGONALS, .doc = "Diagonal runs do not win"},
        {},
    };
    static const struct argp argp = {
        .options = flags,
        .parser = take_option,
        .args_doc = "[FILE]",
        .doc = "Reads a header and m lines of `col player` from FILE or standard input, and "
               "prints true for each move that is part of n in a row, else false.\v"
               "The header is one of:\n"
               "  n m              an unbounded board, without diagonals\n"
               "  rows cols n m    columns 0 to cols-1, with diagonals\n\n"
               "Play goes on after a win. Bad input exits 2, and names the line and the cause.\n\n"
               "Example:  printf '2 3\\n0 1\\n5 2\\n1 1\\n' | connectn-judge",
    };
    struct options options = {};
    argp_err_exit_status = EXIT_BAD_INPUT;
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    return options;
}

static bool write_all(struct cn_verdicts verdicts)
{
    while (verdicts.bytes > 0) {
        ssize_t written = write(STDOUT_FILENO, verdicts.text, verdicts.bytes);
        if (written < 0) return false;
        verdicts.text += written;
        verdicts.bytes -= (size_t)written;
    }
    return true;
}

/* Every read is answered before the next, so a person or a pipe never waits on a buffer, and a
 * file still costs only one write for thousands of moves. Returns the exit status. */
static int judge_stream(struct cn_judge *judge, int input, const char *name)
{
    enum cn_judge_status status = CN_JUDGE_HUNGRY;
    while (status == CN_JUDGE_HUNGRY) {
        size_t bytes_max;
        char *space = cn_judge_space(judge, &bytes_max);
        ssize_t bytes = read(input, space, bytes_max);
        if (bytes < 0) {
            warn("cannot read %s", name);
            return EXIT_BAD_INPUT;
        }
        struct cn_verdicts verdicts;
        status = cn_judge_feed(judge, (size_t)bytes, &verdicts);
        if (!write_all(verdicts)) {
            warn("cannot write the verdicts");
            return EXIT_FAILURE;
        }
    }
    if (status == CN_JUDGE_DONE) return EXIT_SUCCESS;
    warnx("%s", cn_judge_error(judge));
    return status == CN_JUDGE_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    int input = options.file ? open(options.file, O_RDONLY) : STDIN_FILENO;
    if (input < 0) err(EXIT_BAD_INPUT, "cannot open %s", options.file);

    uint64_t seed;
    if (getentropy(&seed, sizeof seed) != 0) err(EXIT_FAILURE, "cannot get a random seed");
    struct cn_judge *judge = cn_judge_create(options.diagonals, seed);
    if (!judge) errx(EXIT_FAILURE, "out of memory");

    int status = judge_stream(judge, input, options.file ? options.file : "standard input");
    cn_judge_destroy(judge);
    return status;
}
