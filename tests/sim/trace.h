/* The story of a run, and its end when a promise is broken. */
#ifndef CN_TESTS_SIM_TRACE_H
#define CN_TESTS_SIM_TRACE_H

extern bool is_tracing;

[[gnu::format(printf, 1, 2)]]
void trace(const char *format, ...);
[[noreturn, gnu::format(printf, 1, 2)]]
void fail_run(const char *format, ...);

#define REQUIRE(promise, ...) ((promise) ? (void)0 : fail_run(__VA_ARGS__))
#endif
