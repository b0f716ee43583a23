#include "tests/sim/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/base/log.h"
#include "tests/sim/world.h"

bool is_tracing;

#define WRITE_LINE(label, format)                               \
    do {                                                        \
        va_list arguments;                                      \
        va_start(arguments);                                    \
        fprintf(stderr, "%" PRId64 " %s", world.now_ms, label); \
        vfprintf(stderr, format, arguments);                    \
        fputc('\n', stderr);                                    \
        va_end(arguments);                                      \
    } while (0)

void trace(const char *format, ...)
{
    if (is_tracing) WRITE_LINE("", format);
}

void fail_run(const char *format, ...)
{
    WRITE_LINE("BROKEN: ", format);
    abort();
}

/* The linker takes these in place of the server's, so its log becomes part of the trace. */

void log_note(const char *format, ...)
{
    if (is_tracing) WRITE_LINE("log: ", format);
}

void log_abuse(const char *format, ...)
{
    if (is_tracing) WRITE_LINE("log: ", format);
}

void log_fatal(const char *format, ...)
{
    WRITE_LINE("fatal: ", format);
    abort();
}
