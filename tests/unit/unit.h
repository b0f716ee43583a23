/* What main.c asks of each unit test file. */
#ifndef CN_TESTS_UNIT_UNIT_H
#define CN_TESTS_UNIT_UNIT_H
#include <check.h>

void add_tests(TCase *tests);
#endif
