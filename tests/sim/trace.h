/* The story of a run, and its end when a promise is broken. */
#ifndef CN_TESTS_SIM_TRACE_H
#define CN_TESTS_SIM_TRACE_H
#include <stdbool.h>

extern bool is_tracing;

void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(promise, ...) ((promise) ? (void)0 : fail_run(__VA_ARGS__))
#endif
