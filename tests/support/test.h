/* Tests on top of Check that register themselves. Each file is a suite: tests/base/test_sort.c is
 * "base/sort". Each test runs in its own process, inside its own empty folder. */
#ifndef FM_TESTS_TEST_H
#define FM_TESTS_TEST_H

#include <math.h>
#include <string.h>

#include <check.h>

#include <fruitmetrics/fruitmetrics.h>

void test_register(const char *file, const TTest *test, int rounds, bool needs_corpus);

#define DEFINE_TEST(name, rounds, needs_corpus)                     \
    static void name##_body(int round_index);                       \
    START_TEST(name)                                                \
    {                                                               \
        name##_body(_i);                                            \
    }                                                               \
    END_TEST                                                        \
    __attribute__((constructor)) static void name##_register(void)  \
    {                                                               \
        test_register(__FILE__, name, (int)(rounds), needs_corpus); \
    }                                                               \
    static void name##_body(__attribute__((unused)) int round_index)

#define TEST(name) DEFINE_TEST(name, 1, false)

/* Runs with `round_index` from 0 to rounds - 1. */
#define LOOP_TEST(name, rounds) DEFINE_TEST(name, rounds, false)

/* Skipped unless FM_CORPUS is set. */
#define CORPUS_TEST(name) DEFINE_TEST(name, 1, true)

/* An error for calls to write to, which the assertions below quote. */
extern fm_error test_error;

/* Unlike Check's own assertions, these cost nothing when they hold, so they suit long loops. */
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s is false", #condition))
#define REQUIRE_OK(call) \
    ((call) == FM_OK ? (void)0 : (void)ck_abort_msg("%s: %s", #call, test_error.message))

/* The call must fail with this status, and a message that holds these words. */
#define REQUIRE_FAILURE(call, status, words)                                               \
    do {                                                                                   \
        ck_assert_int_eq(call, status);                                                    \
        ck_assert_msg(strstr(test_error.message, words), "\"%s\" is not in \"%s\"", words, \
                      test_error.message);                                                 \
    } while (0)

/* A path under FM_CORPUS. The last eight stay valid. */
const char *corpus_path(const char *relative);

/* Write a file and the folders above it, and return `path`. */
const char *write_bytes(const char *path, const void *bytes, size_t size);
const char *write_text(const char *path, const char *text);

/* The message of the first note with this code, or NULL. */
const char *find_note(const fm_context *context, const char *code);

#endif
