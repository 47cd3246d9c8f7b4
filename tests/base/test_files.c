#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/output.h"
#include "base/source.h"
#include "support/test.h"

static void require_contents(const char *path, const char *text)
{
    fm_buffer bytes = {0};
    REQUIRE_OK(fm_file_read(NULL, path, &bytes, &test_error));
    ck_assert_str_eq(bytes.at, text);
    fm_buffer_release(&bytes);
}

static size_t entries_here(void)
{
    size_t count = 0;
    DIR *folder = opendir(".");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

TEST(writing_makes_folders_and_follows_links)
{
    REQUIRE_OK(fm_file_write(NULL, "a/b/c.txt", "one", 3, &test_error));
    REQUIRE(symlink("a/b/c.txt", "link") == 0);
    REQUIRE_OK(fm_file_write(NULL, "link", "two", 3, &test_error));
    require_contents("a/b/c.txt", "two");
}

TEST(an_output_never_replaces_an_input)
{
    fm_context *context = fm_context_new();
    fm_buffer bytes = {0};
    REQUIRE_OK(fm_file_read(context, write_text("in.txt", "labels"), &bytes, &test_error));
    REQUIRE_FAILURE(fm_file_write(context, "./in.txt", "x", 1, &test_error), FM_ERROR_IO,
                    "is an input");
    require_contents("in.txt", "labels");
    fm_buffer_release(&bytes);
    fm_context_free(context);
}

TEST(a_full_disk_keeps_the_old_file)
{
    static char big[1 << 20];
    write_text("out.txt", "old");
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof big / 2, limit.rlim_max});
    const fm_status status = fm_file_write(NULL, "out.txt", big, sizeof big, &test_error);
    setrlimit(RLIMIT_FSIZE, &limit);

    REQUIRE_FAILURE(status, FM_ERROR_IO, "out.txt: cannot write");
    require_contents("out.txt", "old");
    ck_assert_uint_eq(entries_here(), 1);
}

TEST(a_file_that_shrinks_is_an_error)
{
    fm_source source;
    char bytes[8];
    REQUIRE_OK(fm_source_open(NULL, write_text("a.txt", "12345678"), &source, &test_error));
    REQUIRE(truncate("a.txt", 4) == 0);
    REQUIRE_FAILURE(fm_source_read(&source, 0, bytes, 8, &test_error), FM_ERROR_IO, "shrank");
    fm_source_close(&source);
}

TEST(a_file_past_the_limit_is_refused)
{
    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_FILE_BYTES, 4);
    fm_source source;
    REQUIRE_FAILURE(fm_source_open(context, write_text("a.txt", "12345"), &source, &test_error),
                    FM_ERROR_LIMIT, "--max-file-bytes");
    REQUIRE_FAILURE(fm_source_open(context, "/dev/zero", &source, &test_error), FM_ERROR_LIMIT,
                    "past the limit");
    fm_context_free(context);
}

TEST(a_name_cannot_steer_a_path)
{
    fm_buffer path = {0};
    fm_path_put_name(&path, fm_span_of("../a\\b:c\n.jpg"));
    ck_assert_str_eq(path.at, "_._a_b_c_.jpg");
    fm_buffer_release(&path);
}
