#include "server/base/log.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

constexpr int ABUSE_LINES_PER_SECOND = 5;

[[gnu::format(printf, 2, 0)]]
static void write_line(time_t now, const char *format, va_list arguments)
{
    char stamp[32], text[1024];
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &(struct tm){}));
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "%s %s\n", stamp, text);
}

void log_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    write_line(time(nullptr), format, arguments);
    va_end(arguments);
}

void log_abuse(const char *format, ...)
{
    static time_t second;
    static unsigned long lines;
    time_t now = time(nullptr);
    if (now != second) {
        if (lines > ABUSE_LINES_PER_SECOND)
            log_note("%lu more refusals were not logged", lines - ABUSE_LINES_PER_SECOND);
        second = now;
        lines = 0;
    }
    if (++lines > ABUSE_LINES_PER_SECOND) return;

    va_list arguments;
    va_start(arguments);
    write_line(now, format, arguments);
    va_end(arguments);
}

void log_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    vwarnx(format, arguments);
    va_end(arguments);
    /* Nothing needs tidying that a kill would not also leave, and other threads may be running. */
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}
