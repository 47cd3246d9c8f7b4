#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/random.h"
#include "support/test.h"

TEST(listing_is_sorted_and_survives_loops)
{
    static const char *const FILES[] = {"d/a.txt", "d/a/z.txt", "d/b.txt", "d/link/c.txt"};
    write_text("d/b.txt", "");
    write_text("d/a/z.txt", "");
    write_text("d/a.txt", "");
    write_text("d/.git/config", "");
    write_text("outside/c.txt", "");
    REQUIRE(symlink("../outside", "d/link") == 0 && symlink("..", "d/a/up") == 0);
    REQUIRE(mkfifo("d/pipe.txt", 0600) == 0);

    fm_list files = {0};
    REQUIRE_OK(fm_folder_list(NULL, "d/", &files, &test_error));
    ck_assert_uint_eq(fm_list_count(&files), FM_LENGTH(FILES));
    for (size_t i = 0; i < FM_LENGTH(FILES); i++)
        ck_assert_str_eq(fm_list_at(&files, i).at, FILES[i]);
    fm_list_release(&files);
}

TEST(depth_is_limited)
{
    write_text("d/1/2/a.txt", "");
    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_NESTING, 2);
    fm_list files = {0};
    REQUIRE_FAILURE(fm_folder_list(context, "d", &files, &test_error), FM_ERROR_LIMIT, "d/1/2");
    fm_list_release(&files);
    fm_context_free(context);
}

TEST(sorting_agrees_with_strcmp)
{
    enum { COUNT = 3000 };
    fm_random random = fm_random_start(1, 0);
    fm_list list = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT; i++) {
        char text[40];
        const size_t length = fm_random_below(&random, sizeof text);
        for (size_t j = 0; j < length; j++)
            text[j] = fm_random_below(&random, 16) ? 'a' : '\xE9';
        REQUIRE(fm_list_add(&list, (fm_span){text, length}));
        bytes += length;
    }
    REQUIRE(fm_list_sort(&list));
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(i == 0 || strcmp(fm_list_at(&list, i - 1).at, fm_list_at(&list, i).at) <= 0);
        bytes -= fm_list_at(&list, i).length;
    }
    REQUIRE(bytes == 0);
    fm_list_release(&list);
}

TEST(paths_are_joined_and_resolved)
{
    fm_path path;
    fm_path_make_absolute(&path, fm_span_of("/a/./b//../c/"));
    ck_assert_str_eq(path.text, "/a/c");
    fm_path_join(&path, fm_path_span(&path), fm_span_of("d"));
    ck_assert_str_eq(path.text, "/a/c/d");
    fm_path_join(&path, fm_span_of("x"), fm_span_of("/y"));
    ck_assert_str_eq(path.text, "/y");

    while (path.length > 0)
        fm_path_append(&path, fm_span_of("/long"));
    REQUIRE(!fm_is_file(path.text) && !fm_is_folder(path.text));
}
