/* Turns the judge's input, in pieces of any size, into lines of whole numbers. No I/O. */
#ifndef CN_CLIENTS_JUDGE_PARSER_H
#define CN_CLIENTS_JUDGE_PARSER_H
#include <stddef.h>
#include <stdint.h>

constexpr size_t CN_PARSER_BYTES_MAX = 65536; /* Held at once. */
constexpr ptrdiff_t CN_PARSER_LINE_BYTES_MAX = 4096;
constexpr int CN_PARSER_NUMBERS_MAX = 4;

struct cn_numbers {
    uint64_t line;
    size_t count; /* On the line, even if that is more than `values` holds. */
    int64_t values[CN_PARSER_NUMBERS_MAX];
};

enum cn_parse { CN_PARSE_LINE, CN_PARSE_HUNGRY, CN_PARSE_ERROR };

/* All zeros is a parser at the start of its input. */
struct cn_parser {
    uint64_t line;   /* The number of the line last parsed or refused, from 1. */
    char error[192]; /* The cause of CN_PARSE_ERROR, in printable ASCII. */
    size_t next, whole,
        end; /* Lines from `next` to `whole` wait; the rest is an unfinished line. */
    bool after_cr;
    char text[CN_PARSER_BYTES_MAX + 16]; /* Words are read whole, even across the end. */
};

/* Where to put more input, and how much fits. Call it at the start and after CN_PARSE_HUNGRY. */
char *cn_parser_space(struct cn_parser *parser, size_t *bytes_max);

/* Takes the bytes put there. 0 is the end of the input, which also ends a last line. */
void cn_parser_feed(struct cn_parser *parser, size_t bytes);

/* Parses the next line that is not blank. Do not go on after CN_PARSE_ERROR. */
enum cn_parse cn_parser_next(struct cn_parser *parser, struct cn_numbers *numbers);
#endif
