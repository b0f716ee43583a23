/* The host's log, on stderr. Pass users' text through cn_text_quote() first. */
#ifndef SERVER_BASE_LOG_H
#define SERVER_BASE_LOG_H

void log_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For what strangers can cause at will: only a few such lines a second are written. */
void log_abuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says why the server cannot start or go on, and exits with status 1. */
_Noreturn void log_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
#endif
