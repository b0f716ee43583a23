#include "protocol/framer.h"

#include <strings.h>

#include "protocol/scan.h"

/* From RFC 854. */
enum {
    SE = 240,
    INTERRUPT = 244,
    SB = 250,
    WILL = 251,
    WONT = 252,
    DO = 253,
    DONT = 254,
    IAC = 255
};
enum { CTRL_D = 4 };

enum telnet_state {
    IN_DATA,
    AFTER_IAC,
    AFTER_REQUEST, /* DO or WILL, whose refusal is in `answer` but for its option. */
    AFTER_REFUSAL,
    IN_SUBNEGOTIATION,
    IN_SUBNEGOTIATION_AFTER_IAC,
};

static const struct cn_frame no_frame = {.kind = CN_FRAME_NONE};

void cn_framer_finish(struct cn_framer *framer)
{
    cn_buffer_finish(&framer->partial);
}

void cn_framer_drop_partial(struct cn_framer *framer)
{
    if (framer->partial.data) cn_buffer_finish(&framer->partial);
    framer->partial_is_spent = false;
}

static size_t line_limit(const struct cn_framer *framer)
{
    return framer->line_bytes_max ? framer->line_bytes_max : CN_LINE_BYTES_MAX;
}

static bool starts_with(struct cn_span text, const char *prefix)
{
    return text.size >= strlen(prefix) && strncasecmp(text.data, prefix, strlen(prefix)) == 0;
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static struct cn_frame line_frame(struct cn_span line)
{
    if (line.size >= 3 && memcmp(line.data, "\xEF\xBB\xBF", 3) == 0)
        line = (struct cn_span){line.data + 3, line.size - 3};
    while (line.size && is_blank(line.data[0])) line.data++, line.size--;
    while (line.size && is_blank(line.data[line.size - 1])) line.size--;
    return line.size ? (struct cn_frame){CN_FRAME_LINE, line} : no_frame;
}

static struct cn_span spend_partial(struct cn_framer *framer)
{
    framer->partial_is_spent = true;
    return (struct cn_span){framer->partial.data, framer->partial.size};
}

static struct cn_frame end_line(struct cn_framer *framer)
{
    framer->skipping = false;
    return framer->partial.data ? line_frame(spend_partial(framer)) : no_frame;
}

static struct cn_frame take_data(struct cn_framer *framer, char byte)
{
    bool after_cr = framer->after_cr;
    framer->after_cr = byte == '\r';
    if (byte == '\n' || (byte == '\0' && after_cr)) {
        framer->saw_crlf |= after_cr;
        return end_line(framer);
    }
    if (framer->skipping || byte == '\r') return no_frame;
    if (byte == CTRL_D)
        return framer->partial.size ? no_frame : (struct cn_frame){.kind = CN_FRAME_HANG_UP};

    if (after_cr) cn_buffer_add(&framer->partial, "\r", 1);
    cn_buffer_add(&framer->partial, &byte, 1);
    if (framer->partial.size <= line_limit(framer)) return no_frame;
    framer->skipping = true;
    return (struct cn_frame){CN_FRAME_TOO_LONG, spend_partial(framer)};
}

static struct cn_frame take_command(struct cn_framer *framer, uint8_t command)
{
    switch (command) {
    case INTERRUPT: return (struct cn_frame){.kind = CN_FRAME_INTERRUPT};
    case SB: framer->telnet_state = IN_SUBNEGOTIATION; return no_frame;
    case DO:
    case WILL:
        framer->answer[1] = (char)(command == DO ? WONT : DONT);
        framer->telnet_state = AFTER_REQUEST;
        return no_frame;
    case DONT:
    case WONT: framer->telnet_state = AFTER_REFUSAL; return no_frame;
    case IAC: return take_data(framer, (char)IAC);
    default: break;
    }
    if (command >= 236) return no_frame; /* RFC 1184 added the lowest, for Ctrl-Z and the like. */
    /* Not telnet after all, but text in some other encoding. It is kept, to be refused as such. */
    struct cn_frame frame = take_data(framer, (char)IAC);
    if (frame.kind == CN_FRAME_NONE) return take_data(framer, (char)command);
    framer->skipping = command != '\n';
    return frame;
}

static struct cn_frame take_byte(struct cn_framer *framer, uint8_t byte)
{
    enum telnet_state state = framer->telnet_state;
    framer->telnet_state = IN_DATA;
    switch (state) {
    case IN_DATA:
        if (byte != IAC) return take_data(framer, (char)byte);
        framer->telnet_state = AFTER_IAC;
        break;
    case AFTER_IAC: return take_command(framer, byte);
    case AFTER_REQUEST:
        /* Every option is refused. That also answers the timing mark that follows Ctrl-C, until
         * which telnet hides all output. */
        framer->answer[0] = (char)IAC;
        framer->answer[2] = (char)byte;
        return (struct cn_frame){CN_FRAME_ANSWER, {framer->answer, sizeof framer->answer}};
    case AFTER_REFUSAL: break;
    case IN_SUBNEGOTIATION:
        framer->telnet_state = byte == IAC ? IN_SUBNEGOTIATION_AFTER_IAC : IN_SUBNEGOTIATION;
        break;
    case IN_SUBNEGOTIATION_AFTER_IAC:
        if (byte != SE) framer->telnet_state = IN_SUBNEGOTIATION;
        break;
    }
    return no_frame;
}

/* The length of the ordinary bytes at the start of `input`. */
static size_t plain_run(struct cn_span input)
{
    size_t size = 0;
    while (input.size - size >= sizeof(uint64_t) &&
           !cn_scan_has_unprintable(cn_scan_load(input.data + size)))
        size += sizeof(uint64_t);
    while (size < input.size && (uint8_t)(input.data[size] + 1) > '\r' + 1) size++;
    return size;
}

static void advance(struct cn_span *input, size_t size)
{
    input->data += size;
    input->size -= size;
}

/* Takes the ordinary bytes in one step. A whole line of them, as most are, is not even copied. */
static struct cn_frame take_run(struct cn_framer *framer, struct cn_span *input)
{
    struct cn_span run = {input->data, plain_run(*input)};
    if (framer->skipping) {
        advance(input, run.size);
    } else if (framer->partial.size + run.size > line_limit(framer)) {
        size_t fitting = line_limit(framer) - framer->partial.size;
        cn_buffer_add(&framer->partial, run.data, fitting);
        advance(input, fitting);
    } else if (framer->partial.size == 0 && run.size < input->size && run.data[run.size] == '\n') {
        advance(input, run.size + 1);
        return line_frame(run);
    } else {
        cn_buffer_add(&framer->partial, run.data, run.size);
        advance(input, run.size);
    }
    return no_frame;
}

struct cn_frame cn_framer_next(struct cn_framer *framer, struct cn_span *input)
{
    struct cn_frame frame = no_frame;
    while (frame.kind == CN_FRAME_NONE) {
        if (framer->partial_is_spent) cn_framer_drop_partial(framer);
        if (input->size == 0) break;
        if (framer->telnet_state == IN_DATA && !framer->after_cr) frame = take_run(framer, input);
        if (frame.kind != CN_FRAME_NONE || input->size == 0) break;
        frame = take_byte(framer, (uint8_t)input->data[0]);
        advance(input, 1);
    }
    return frame;
}

struct cn_frame cn_framer_end(struct cn_framer *framer)
{
    if (framer->partial_is_spent) cn_framer_drop_partial(framer);
    return end_line(framer);
}

/* Without this, `LOGIN /a+b` would pass for HTTP. The end of an overlong line is unknown. */
static bool may_end_in_version(struct cn_span line)
{
    static const char version[] = " HTTP/";
    return line.size > CN_LINE_BYTES_MAX || memmem(line.data, line.size, version, strlen(version));
}

bool cn_line_is_http(struct cn_span line)
{
    size_t method = 0;
    while (method < line.size && line.data[method] >= 'A' && line.data[method] <= 'Z') method++;
    struct cn_span rest = {line.data + method, line.size - method};
    bool has_target =
        starts_with(rest, " /") || starts_with(rest, " *") || starts_with(rest, " http");
    bool is_request = method > 0 && has_target && may_end_in_version(line);
    return is_request || starts_with(line, "host:");
}
