#include "clients/judge/parser.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "\xe2\x88\x92"
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

constexpr int QUOTED_BYTES_MAX = 24;

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_delimiter(char c)
{
    return c == ',' || c == ';';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool skip(const char **at, const char *prefix)
{
    if (memcmp(*at, prefix, strlen(prefix)) != 0) return false;
    *at += strlen(prefix);
    return true;
}

static bool skip_blank(const char **at)
{
    return skip(at, " ") || skip(at, "\t") || skip(at, NO_BREAK_SPACE) || skip(at, BYTE_ORDER_MARK);
}

static bool ends_field(const char *at)
{
    return is_line_end(*at) || is_delimiter(*at) || skip_blank(&at);
}

char *cn_parser_space(struct cn_parser *parser, size_t *bytes_max)
{
    parser->end -= parser->whole;
    memmove(parser->text, parser->text + parser->whole, parser->end);
    parser->next = parser->whole = 0;
    *bytes_max = CN_PARSER_BYTES_MAX - parser->end;
    return parser->text + parser->end;
}

void cn_parser_feed(struct cn_parser *parser, size_t bytes)
{
    size_t fresh = parser->end;
    parser->end += bytes;
    if (bytes == 0 && parser->end > 0) parser->text[parser->end++] = '\n';

    size_t whole = parser->end;
    while (whole > fresh && !is_line_end(parser->text[whole - 1])) whole--;
    if (whole > fresh) parser->whole = whole;
}

/* Reads up to 8 digits at once, with no branch on how many there are. Returns how many. */
static inline unsigned read_short_digits(const char *at, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ EACH_BYTE('0');
    uint64_t above_nine = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
    unsigned count = above_nine ? (unsigned)__builtin_ctzll(above_nine) / 8 : 8;

    /* With zeros in front, neighbours merge: into pairs, then fours, then all eight. */
    word <<= (64 - 8 * count) % 64;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (word * 10'000 + (word >> 32)) & UINT32_MAX;
    return count;
}

/* Adds any further digits to `value`. One too large for an int64_t stays too large, not exact. */
static inline void read_more_digits(const char **at, uint64_t *value)
{
    for (; is_digit(**at); ++*at)
        *value = *value > INT64_MAX / 10 ? UINT64_MAX : *value * 10 + (uint64_t)(**at - '0');
}

static inline bool read_digits(const char **at, uint64_t *value)
{
    unsigned count = read_short_digits(*at, value);
    *at += count;
    if (count == 8) read_more_digits(at, value);
    return count > 0;
}

static inline bool give_sign(uint64_t magnitude, bool negative, int64_t *value)
{
    *value = (int64_t)((magnitude ^ -(uint64_t)negative) + negative);
    return magnitude <= (uint64_t)INT64_MAX + negative;
}

/* Reads a number as a person or a spreadsheet writes it. Returns null, or what is wrong with it. */
static const char *read_field(const char **at, int64_t *value)
{
    static const char not_a_number[] = "is not a whole number in plain digits";
    bool quoted = skip(at, "\"");
    bool negative = !skip(at, "+") && (skip(at, "-") || skip(at, MINUS_SIGN));
    uint64_t magnitude;
    if (!read_digits(at, &magnitude)) return not_a_number;

    size_t zeros = skip(at, ".") ? strspn(*at, "0") : 0;
    *at += zeros;
    if ((quoted && !skip(at, "\"")) || !ends_field(*at)) return not_a_number;
    if (zeros == 3) return "could mean thousands: write it without the point";
    return give_sign(magnitude, negative, value) ? nullptr : "does not fit in 64 bits";
}

/* Quotes the field with all but printable ASCII escaped, so that it cannot drive a terminal. */
static bool refuse_field(struct cn_parser *parser, const char *field, const char *fault)
{
    char quoted[4 * QUOTED_BYTES_MAX + 1] = "";
    char *out = quoted;
    const char *at = field;
    for (; !ends_field(at) && at - field < QUOTED_BYTES_MAX; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == 0) fault = "has a NUL byte: save the input as UTF-8, not UTF-16";
        out += snprintf(out, sizeof "\\xff", byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    snprintf(parser->error, sizeof parser->error, "'%s%s' %s", quoted, ends_field(at) ? "" : "...",
             fault);
    return false;
}

/* Reads up to the line's end. Empty fields before and after the numbers are a spreadsheet's
 * padding, but one between them is a missing number. */
static bool read_line(struct cn_parser *parser, const char **at, struct cn_numbers *numbers)
{
    unsigned delimiters = 0;
    numbers->count = 0;
    while (!is_line_end(**at)) {
        if (skip_blank(at) || skip(at, "\"\"")) continue;
        if (is_delimiter(**at)) {
            delimiters++;
            ++*at;
            continue;
        }
        const char *field = *at;
        int64_t value;
        const char *fault = read_field(at, &value);
        if (!fault && numbers->count > 0 && delimiters > 1) fault = "follows an empty field";
        if (fault) return refuse_field(parser, field, fault);

        if (numbers->count < CN_PARSER_NUMBERS_MAX) numbers->values[numbers->count] = value;
        numbers->count++;
        delimiters = 0;
    }
    return true;
}

/* A short cut for nearly every line: two bare numbers with one byte between them. Returns the
 * line's end, or null to leave the line to read_line(). */
static inline const char *read_plain_move(const char *at, struct cn_numbers *numbers)
{
    uint64_t col;
    bool negative = *at == '-';
    at += negative;
    if (!read_digits(&at, &col) || !give_sign(col, negative, &numbers->values[0])) return nullptr;
    if ((at[0] != ' ' && at[0] != '\t' && !is_delimiter(at[0])) || !is_digit(at[1])) return nullptr;

    uint64_t player = (uint64_t)(at[1] - '0'); /* Most have one digit. */
    at += 2;
    read_more_digits(&at, &player);
    numbers->count = 2;
    return give_sign(player, false, &numbers->values[1]) && is_line_end(*at) ? at : nullptr;
}

static enum cn_parse refuse_long_line(struct cn_parser *parser)
{
    snprintf(parser->error, sizeof parser->error, "the line is longer than %td bytes",
             CN_PARSER_LINE_BYTES_MAX);
    return CN_PARSE_ERROR;
}

static inline void pass_line(struct cn_parser *parser, const char *end)
{
    parser->after_cr = *end == '\r';
    parser->next = (size_t)(end + 1 - parser->text);
}

/* Out of line, so that the short cut need not save registers for it. */
[[gnu::noinline]]
static enum cn_parse next_of_any_form(struct cn_parser *parser, struct cn_numbers *numbers)
{
    while (parser->next < parser->whole) {
        const char *start = parser->text + parser->next;
        if (parser->after_cr && *start == '\n') {
            pass_line(parser, start);
            continue;
        }
        numbers->line = ++parser->line;
        const char *end = start;
        bool parsed = read_line(parser, &end, numbers);
        while (!is_line_end(*end)) end++;
        /* Length comes first, so that the answer is the same however the input was cut up. */
        if (end - start > CN_PARSER_LINE_BYTES_MAX) return refuse_long_line(parser);
        if (!parsed) return CN_PARSE_ERROR;

        pass_line(parser, end);
        if (numbers->count > 0) return CN_PARSE_LINE;
    }
    if (parser->end - parser->whole <= CN_PARSER_LINE_BYTES_MAX) return CN_PARSE_HUNGRY;
    parser->line++;
    return refuse_long_line(parser);
}

enum cn_parse cn_parser_next(struct cn_parser *parser, struct cn_numbers *numbers)
{
    const char *start = parser->text + parser->next;
    const char *end = parser->next < parser->whole ? read_plain_move(start, numbers) : nullptr;
    if (!end || end - start > CN_PARSER_LINE_BYTES_MAX) return next_of_any_form(parser, numbers);

    numbers->line = ++parser->line;
    if (end[0] == '\r' && end + 1 < parser->text + parser->whole && end[1] == '\n') end++;
    pass_line(parser, end);
    return CN_PARSE_LINE;
}
