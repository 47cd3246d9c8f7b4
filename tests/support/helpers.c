#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support/test.h"

fm_error test_error;

const char *corpus_path(const char *relative)
{
    static char paths[8][PATH_MAX];
    static unsigned turn;

    char *path = paths[turn++ % 8];
    snprintf(path, PATH_MAX, "%s/%s", getenv("FM_CORPUS"), relative);
    return path;
}

const char *write_bytes(const char *path, const void *bytes, size_t size)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

const char *write_text(const char *path, const char *text)
{
    return write_bytes(path, text, strlen(text));
}

const char *find_note(const fm_context *context, const char *code)
{
    for (size_t i = 0; i < fm_context_note_count(context); i++) {
        if (strcmp(fm_context_note(context, i).code, code) == 0)
            return fm_context_note(context, i).message;
    }
    return NULL;
}
