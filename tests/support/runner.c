#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/test.h"

enum { TIMEOUT_SECONDS = 300, OPEN_FOLDERS = 16 };

static SRunner *runner;
static char scratch[PATH_MAX];
static int skipped;

static void enter_new_folder(void)
{
    char folder[PATH_MAX + 8];
    snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
}

/* Check keeps the name, so it lives as long as the program. */
static const char *suite_name(const char *file)
{
    static char names[1 << 16];
    static size_t used;

    const char *folder = strchr(file, '/') + 1;
    const char *topic = strstr(folder, "/test_");
    char *name = names + used;
    used += 1 + (size_t)snprintf(name, sizeof names - used, "%.*s/%.*s", (int)(topic - folder),
                                 folder, (int)strcspn(topic + 6, "."), topic + 6);
    return name;
}

void test_register(const char *file, const TTest *test, int rounds, bool needs_corpus)
{
    static const char *current_file = "";
    static TCase *tests;

    if (needs_corpus && !getenv("FM_CORPUS")) {
        skipped += rounds;
        return;
    }
    if (!runner)
        runner = srunner_create(NULL);
    if (strcmp(file, current_file) != 0) {
        current_file = file;
        tests = tcase_create("tests");
        tcase_set_timeout(tests, TIMEOUT_SECONDS);
        tcase_add_checked_fixture(tests, enter_new_folder, NULL);
        Suite *suite = suite_create(suite_name(file));
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
    }
    tcase_add_loop_test(tests, test, 0, rounds);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/fruitmetrics-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch)) {
        perror(scratch);
        return EXIT_FAILURE;
    }

    srunner_run_all(runner, CK_SILENT);
    srunner_print(runner, CK_NORMAL);
    const int run = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    printf("C: %d passed, %d failed, %d skipped\n", run - failed, failed, skipped);

    srunner_free(runner);
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return failed == 0 && run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
