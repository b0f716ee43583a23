#include "clients/judge/judge.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/judge/parser.h"
#include "core/connectn.h"

#define HEADERS "`n m` or `rows cols n m`"

constexpr int LINES_AHEAD = 16;
constexpr size_t MOVE_BYTES_MIN = sizeof "0 1\n" - 1;
constexpr size_t VERDICT_BYTES_MAX = sizeof "false\n" - 1;

struct cn_judge {
    enum cn_judge_diagonals diagonals;
    uint64_t seed;
    struct cn_board *board; /* Null until the header. */
    int64_t moves_promised, moves_judged;
    uint64_t line; /* The one that an error would name. */
    char error[256];
    struct cn_parser parser;
    size_t verdict_bytes;
    char verdicts[(CN_PARSER_BYTES_MAX / MOVE_BYTES_MIN + 1) * VERDICT_BYTES_MAX];
};

struct cn_judge *cn_judge_create(enum cn_judge_diagonals diagonals, uint64_t seed)
{
    struct cn_judge *judge = calloc(1, sizeof *judge);
    if (!judge) return nullptr;
    judge->diagonals = diagonals;
    judge->seed = seed;
    return judge;
}

void cn_judge_destroy(struct cn_judge *judge)
{
    if (!judge) return;
    cn_board_destroy(judge->board);
    free(judge);
}

char *cn_judge_space(struct cn_judge *judge, size_t *bytes_max)
{
    return cn_parser_space(&judge->parser, bytes_max);
}

const char *cn_judge_error(const struct cn_judge *judge)
{
    return judge->error;
}

[[gnu::cold, gnu::format(printf, 2, 3)]]
static enum cn_judge_status refuse(struct cn_judge *judge, const char *format, ...)
{
    uint64_t line = judge->line ? judge->line : 1;
    int used = snprintf(judge->error, sizeof judge->error, "line %" PRIu64 ": ", line);
    va_list arguments;
    va_start(arguments);
    vsnprintf(judge->error + used, sizeof judge->error - (size_t)used, format, arguments);
    va_end(arguments);
    return CN_JUDGE_BAD_INPUT;
}

static enum cn_judge_status run_out_of_memory(struct cn_judge *judge)
{
    refuse(judge, "%s", cn_result_text(CN_NO_MEMORY));
    return CN_JUDGE_NO_MEMORY;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static enum cn_judge_status take_header(struct cn_judge *judge, const struct cn_numbers *numbers)
{
    enum { ROWS, COLS, N, M, FIELDS };
    static const struct {
        const char *name;
        int64_t min, max;
    } fields[FIELDS] = {
        [ROWS] = {"rows", 1, UINT32_MAX},
        [COLS] = {"cols", 1, INT64_MAX},
        [N] = {"n", 1, UINT32_MAX},
        [M] = {"m", 0, CN_PIECES_MAX},
    };
    bool bounded = numbers->count == FIELDS;
    if (!bounded && numbers->count != FIELDS - N) {
        return refuse(judge, "the header is " HEADERS ", but the line has %zu number%s",
                      numbers->count, plural(numbers->count));
    }

    int64_t values[FIELDS] = {};
    for (size_t i = 0; i < numbers->count; i++) {
        size_t field = bounded ? i : N + i;
        int64_t value = values[field] = numbers->values[i];
        if (value < fields[field].min || value > fields[field].max) {
            return refuse(judge, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64,
                          fields[field].name, fields[field].min, fields[field].max, value);
        }
    }

    bool by_header = judge->diagonals == CN_JUDGE_BY_HEADER;
    struct cn_shape shape = {
        .n = (uint32_t)values[N],
        .rows = (uint32_t)values[ROWS],
        .cols = (uint64_t)values[COLS],
        .diagonals = by_header ? bounded : judge->diagonals == CN_JUDGE_DIAGONALS,
    };
    judge->moves_promised = values[M];
    judge->board = cn_board_create_shaped(&shape, judge->seed);
    return judge->board ? CN_JUDGE_HUNGRY : run_out_of_memory(judge);
}

static enum cn_judge_status refuse_move(struct cn_judge *judge, enum cn_result result, int64_t col,
                                        int64_t player)
{
    switch (result) {
    case CN_BAD_COLUMN:
        return refuse(judge, "column %" PRId64 " is off the board, whose columns are 0 to %" PRIu64,
                      col, cn_board_shape(judge->board)->cols - 1);
    case CN_COLUMN_FULL: return refuse(judge, "column %" PRId64 " is full", col);
    case CN_BAD_PLAYER: return refuse(judge, "%s, not %" PRId64, cn_result_text(result), player);
    default: return run_out_of_memory(judge);
    }
}

static enum cn_judge_status take_move(struct cn_judge *judge, const struct cn_numbers *numbers)
{
    if (numbers->count != 2) {
        return refuse(judge, "a move is `col player`, but the line has %zu number%s",
                      numbers->count, plural(numbers->count));
    }
    if (judge->moves_judged == judge->moves_promised)
        return refuse(judge, "more moves than the header's %" PRId64, judge->moves_promised);

    int64_t col = numbers->values[0], player = numbers->values[1];
    enum cn_result result = player < 0 || player > UINT32_MAX
                                ? CN_BAD_PLAYER
                                : cn_board_insert(judge->board, col, (uint32_t)player);
    if (result < 0) return refuse_move(judge, result, col, player);

    /* One copy of a fixed size serves both, with no branch on the result. */
    static const char words[][VERDICT_BYTES_MAX + 1] = {"false\n", "true\n"};
    bool won = result == CN_WIN;
    memcpy(judge->verdicts + judge->verdict_bytes, words[won], VERDICT_BYTES_MAX);
    judge->verdict_bytes += VERDICT_BYTES_MAX - won;
    judge->moves_judged++;
    return CN_JUDGE_HUNGRY;
}

/* Parses a few lines ahead, so that the board fetches their columns from memory side by side. */
static enum cn_judge_status take_lines(struct cn_judge *judge)
{
    enum cn_parse parse = CN_PARSE_LINE;
    while (parse == CN_PARSE_LINE) {
        struct cn_numbers lines[LINES_AHEAD];
        size_t count = 0;
        for (; count < LINES_AHEAD; count++) {
            parse = cn_parser_next(&judge->parser, &lines[count]);
            if (parse != CN_PARSE_LINE) break;
            if (judge->board) cn_board_prefetch(judge->board, lines[count].values[0]);
        }
        for (size_t i = 0; i < count; i++) {
            judge->line = lines[i].line;
            enum cn_judge_status status =
                judge->board ? take_move(judge, &lines[i]) : take_header(judge, &lines[i]);
            if (status != CN_JUDGE_HUNGRY) return status;
        }
    }
    judge->line = judge->parser.line;
    return parse == CN_PARSE_HUNGRY ? CN_JUDGE_HUNGRY : refuse(judge, "%s", judge->parser.error);
}

static enum cn_judge_status take_end(struct cn_judge *judge)
{
    if (!judge->board) return refuse(judge, "the input ends with no header: " HEADERS);
    if (judge->moves_judged == judge->moves_promised) return CN_JUDGE_DONE;
    return refuse(judge, "fewer moves than the header's %" PRId64 ": the input ends after %" PRId64,
                  judge->moves_promised, judge->moves_judged);
}

enum cn_judge_status cn_judge_feed(struct cn_judge *judge, size_t bytes,
                                   struct cn_verdicts *verdicts)
{
    judge->verdict_bytes = 0;
    cn_parser_feed(&judge->parser, bytes);
    enum cn_judge_status status = take_lines(judge);
    *verdicts = (struct cn_verdicts){judge->verdicts, judge->verdict_bytes};
    return status == CN_JUDGE_HUNGRY && bytes == 0 ? take_end(judge) : status;
}
