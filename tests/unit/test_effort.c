/* A turn's share of input ends by count or by time, whichever comes first. */
#include "server/session/effort.h"
#include "tests/unit/unit.h"

static int64_t clock_us = 1, clock_readings;

static int64_t read_clock_us()
{
    clock_readings++;
    return clock_us;
}

static int64_t count_requests_taken(int64_t each_us)
{
    const struct context context = {.read_clock_us = read_clock_us};
    struct effort effort = {};
    for (clock_readings = 0; effort_remains(&effort, &context); effort.spent++) clock_us += each_us;
    ck_assert(!effort_remains(&effort, &context));
    return effort.spent;
}

START_TEST(quick_requests_are_limited_by_count)
{
    ck_assert_int_eq(count_requests_taken(0), 2048);
    ck_assert_int_le(clock_readings, 64);
}

START_TEST(slow_requests_are_limited_by_time)
{
    int64_t taken = count_requests_taken(5);
    ck_assert_int_ge(taken * 5, 1000);
    ck_assert_int_le(taken * 5, 1500);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, quick_requests_are_limited_by_count);
    tcase_add_test(tests, slow_requests_are_limited_by_time);
}
