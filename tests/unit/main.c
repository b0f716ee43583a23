#include <errno.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

int main()
{
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("unit");
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
