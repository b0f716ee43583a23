/* The host's log, on stderr. Pass users' text through cn_text_quote() first. */
#ifndef SERVER_BASE_LOG_H
#define SERVER_BASE_LOG_H

[[gnu::format(printf, 1, 2)]]
void log_note(const char *format, ...);

/* For what strangers can cause at will: only a few such lines a second are written. */
[[gnu::format(printf, 1, 2)]]
void log_abuse(const char *format, ...);

/* Says why the server cannot start or go on, and exits with status 1. */
[[noreturn, gnu::format(printf, 1, 2)]]
void log_fatal(const char *format, ...);
#endif
