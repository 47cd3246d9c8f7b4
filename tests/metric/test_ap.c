#include "base/memory.h"
#include "support/test.h"

/* Four truths; the detections are a hit, a miss, a hit and a miss. */
static const double RECALL[] = {0.25, 0.25, 0.5, 0.5};
static const double PRECISION[] = {1, 0.5, 2.0 / 3, 0.5};

TEST(each_interpolation_gives_its_worked_value)
{
    const double want[] = {
        [FM_AP_101_POINT] = (26 + 25 * 2.0 / 3) / 101,
        [FM_AP_11_POINT] = (3 + 3 * 2.0 / 3) / 11,
        [FM_AP_ALL_POINT] = 0.25 + 0.25 * 2 / 3,
        [FM_AP_ULTRALYTICS] = (24.5 + 25 * 2.0 / 3) / 100,
        [FM_AP_ULTRALYTICS_8_3] = (24.5 + 25 * 2.0 / 3 + 0.25) / 100 + 0.125,
        [FM_AP_TRAPEZOID] = 0.25 + 0.25 * (0.5 + 2.0 / 3) / 2,
    };
    for (unsigned i = 0; i < FM_LENGTH(want); i++) {
        double ap;
        REQUIRE_OK(fm_average_precision(RECALL, PRECISION, 4, i, &ap, &test_error));
        ck_assert_double_eq_tol(ap, want[i], 1e-14);
        REQUIRE_OK(fm_average_precision(NULL, NULL, 0, i, &ap, &test_error));
        REQUIRE(ap == 0);
    }
}

TEST(a_curve_that_is_none_is_refused)
{
    double ap;
    REQUIRE_FAILURE(fm_average_precision(PRECISION, RECALL, 4, FM_AP_ALL_POINT, &ap, &test_error),
                    FM_ERROR_INPUT, "recall falls at point 1");
    REQUIRE_FAILURE(
        fm_average_precision(RECALL, &(double){NAN}, 1, FM_AP_ALL_POINT, &ap, &test_error),
        FM_ERROR_INPUT, "from 0 to 1");
}
