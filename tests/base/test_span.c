#include "base/span.h"
#include "dataset/lookup.h"
#include "support/test.h"

TEST(searches_end_with_the_span)
{
    const fm_span app = {"apple", 3};
    REQUIRE(fm_span_starts_with(app, "app") && !fm_span_starts_with(app, "appl"));
    REQUIRE(fm_span_find(app, "pp") == app.at + 1 && !fm_span_find(app, "pl"));
    REQUIRE(fm_span_starts_with((fm_span){0}, "") && !fm_span_find((fm_span){0}, "a"));
}

TEST(words_match_whole_and_in_any_case)
{
    REQUIRE(fm_is_one_of(fm_span_of("YML"), "yaml yml"));
    REQUIRE(!fm_is_one_of(fm_span_of("ya"), "yaml yml"));
    REQUIRE(!fm_is_one_of(fm_span_of("yaml yml"), "yaml yml"));
    REQUIRE(!fm_is_one_of(fm_span_of(""), "yaml yml"));
}

TEST(every_picture_has_the_stem_of_its_labels)
{
    REQUIRE(fm_span_is(fm_name_stem(fm_span_of("images/a.1.jpeg2000")), "a.1"));
    REQUIRE(fm_span_is(fm_name_stem(fm_span_of("labels/a.1.TXT")), "a.1"));
    REQUIRE(fm_span_is(fm_name_stem(fm_span_of("a.1")), "a.1"));
}
