#include "base/random.h"
#include "geometry/regions.h"
#include "support/test.h"

enum { COUNT = 1500 };

static fm_bounds items[COUNT];
static uint32_t region_of[COUNT];

/* Odd items may have crossed sides, as the probes of detections do. */
static void scatter(uint64_t seed, double width, double height, double most_side)
{
    fm_random random = fm_random_start(seed, 0);
    for (size_t i = 0; i < COUNT; i++) {
        const double x = width * (fm_random_unit(&random) - 0.5);
        const double y = height * fm_random_unit(&random);
        const double w = most_side * (fm_random_unit(&random) - (i % 2 ? 0.3 : 0));
        const double h = most_side * (fm_random_unit(&random) - (i % 2 ? 0.3 : 0));
        items[i] = (fm_bounds){(float)x, (float)y, (float)(x + w), (float)(y + h), 0};
    }
}

static size_t checked_regions(void)
{
    const size_t regions = fm_regions_find(items, COUNT, region_of);
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(region_of[i] < regions);
        for (size_t j = 0; j < i; j++) {
            const fm_bounds a = items[i], b = items[j];
            const bool meet =
                a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
            REQUIRE(!meet || region_of[i] == region_of[j]);
        }
    }
    return regions;
}

TEST(rectangles_that_meet_share_a_region)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        scatter(seed, 1000, 1000, 2 + 3 * (double)seed);
        REQUIRE(checked_regions() > 9);
    }
    scatter(8, 1e6, 0, 50);
    REQUIRE(checked_regions() > 9);
}

TEST(what_cannot_be_split_is_one_region)
{
    scatter(0, 100, 100, 90);
    REQUIRE(checked_regions() == 1);
    scatter(0, 0, 0, 0);
    REQUIRE(checked_regions() == 1);
    scatter(0, 1000, 1000, 5);
    items[7].right = INFINITY;
    REQUIRE(checked_regions() == 1);
}
