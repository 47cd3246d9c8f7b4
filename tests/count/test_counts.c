#include "support/loaded.h"

static double count_apples(size_t apples, const char *classes)
{
    fm_buffer rows = {0};
    fm_buffer_put(&rows, "image,class,x,y,score\n");
    for (size_t i = 0; i < apples; i++)
        fm_buffer_printf(&rows, "a.jpg,apple,%zu,5,0.9\n", i + 2);
    REQUIRE_OK(try_load_text("found.csv", rows.at, PREDICTED));
    fm_buffer_release(&rows);

    fm_count_options options;
    fm_count_options_init(&options, sizeof options);
    options.classes = classes;
    fm_counts *counts;
    REQUIRE_OK(fm_count_fruit(loaded_context, loaded, &options, &counts, &test_error));
    const double total = fm_counts_total(counts);
    fm_counts_free(counts);
    return total;
}

TEST(an_empty_choice_of_classes_counts_them_all)
{
    ck_assert_double_eq(count_apples(3, ""), 3);
}

TEST(a_count_at_a_usual_cap_is_noted)
{
    ck_assert_double_eq(count_apples(499, NULL), 499);
    REQUIRE(!find_note(loaded_context, "producer-cap"));
    ck_assert_double_eq(count_apples(500, NULL), 500);
    require_note("producer-cap", "exactly 500 fruit");
}
