/* Cuts a byte stream into lines, and takes telnet's commands out of it. */
#ifndef CN_PROTOCOL_FRAMER_H
#define CN_PROTOCOL_FRAMER_H
#include <stdint.h>

#include "core/base/buffer.h"

constexpr size_t CN_LINE_BYTES_MAX = 16 * 1024;

struct cn_span {
    const char *data;
    size_t size;
};

enum cn_frame_kind {
    CN_FRAME_NONE,     /* The input is used up. */
    CN_FRAME_LINE,     /* `text` is a line that is not blank, without its end or byte order mark. */
    CN_FRAME_TOO_LONG, /* `text` is how it began. The rest of that line will be skipped. */
    CN_FRAME_ANSWER,   /* `text` must be sent back as it is, for the telnet client. */
    CN_FRAME_INTERRUPT, /* Ctrl-C in telnet. */
    CN_FRAME_HANG_UP,   /* Ctrl-D at the start of a line. */
};

struct cn_frame {
    enum cn_frame_kind kind;
    struct cn_span text; /* Valid while the input is, until the next call. */
};

/* A zeroed framer is ready. It holds memory only while a line is incomplete. */
struct cn_framer {
    struct cn_buffer partial;
    size_t line_bytes_max; /* 0 for CN_LINE_BYTES_MAX, the limit for requests. */
    uint8_t telnet_state;
    char answer[3];
    bool after_cr;
    bool skipping;
    bool partial_is_spent;
    bool saw_crlf; /* The peer ends its lines with CR, so it wants them back that way. */
};

void cn_framer_finish(struct cn_framer *framer);

/* Takes bytes from the front of `input`, up to the next thing of note. */
struct cn_frame cn_framer_next(struct cn_framer *framer, struct cn_span *input);

/* At the end of the stream: a last line with no line end, or CN_FRAME_NONE. */
struct cn_frame cn_framer_end(struct cn_framer *framer);

void cn_framer_drop_partial(struct cn_framer *framer);

/* Whether a line that is no request looks like the head of an HTTP one. A web page can make a
 * browser send one to any port, with lines of its choosing in the body. */
bool cn_line_is_http(struct cn_span line);
#endif
