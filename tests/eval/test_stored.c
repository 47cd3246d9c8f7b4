/* Every release reads what an earlier one stored. The files are never made again: a new version of
 * the format adds a new one. */
#include <stdio.h>
#include <stdlib.h>

#include "base/source.h"
#include "support/test.h"

/* Under the coco protocol, one image has two apples; detections at 0.9, 0.8 and 0.7 find the first,
 * nothing, and the second. Another image has a pear that is missed. */
TEST(version_1_opens_with_its_figures)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/eval/stored/version-1.fmev", getenv("FM_ROOT"));
    fm_buffer bytes = {0};
    fm_evaluator *evaluator;
    fm_result *result;
    REQUIRE_OK(fm_file_read(NULL, path, &bytes, &test_error));
    REQUIRE_OK(fm_evaluator_deserialize(bytes.at, bytes.length, &evaluator, &test_error));
    REQUIRE_OK(fm_evaluator_compute(NULL, evaluator, &result, &test_error));

    const fm_summary *summary = fm_result_summary(result);
    const double apple_ap = (51 + 50 * 2.0 / 3) / 101;
    ck_assert_double_eq_tol(summary->ap, apple_ap / 2, 1e-12);
    REQUIRE(summary->pooled.tp == 2 && summary->pooled.fp == 1 && summary->pooled.fn == 1);
    size_t count;
    ck_assert_str_eq(fm_result_method(result)->options->protocol, "coco");
    ck_assert_str_eq(fm_result_classes(result, &count)[1].name, "pear");
    ck_assert_str_eq(fm_result_images(result, &count)[1].name, "b.png");
    fm_result_free(result);
    fm_evaluator_free(evaluator);
    fm_buffer_release(&bytes);
}
