/* Loading datasets in tests, and looking at them as text. */
#ifndef FM_TESTS_LOADED_H
#define FM_TESTS_LOADED_H

#include <fruitmetrics/load.h>

#include "base/buffer.h"
#include "dataset/dataset.h"
#include "support/test.h"

/* The defaults, with these fields set: OPTIONS(.split = "val"). */
#define OPTIONS(...) (&(fm_load_options){sizeof(fm_load_options), .connectivity = 8, __VA_ARGS__})
#define PREDICTED OPTIONS(.predictions = true)

/* The dataset and the notes of the last load, which last until the next. */
extern fm_dataset *loaded;
extern fm_context *loaded_context;

/* These write test_error. The second loads text from memory. */
fm_status try_load(const char *path, const fm_load_options *options);
fm_status try_load_text(const char *name, const char *text, const fm_load_options *options);

/* What was loaded, as "image class x y w h @score #track; ...", or "image class =count; ...". */
const char *loaded_rows(void);

/* "a 640x480, b" and "apple, pear". */
const char *loaded_images(void);
const char *loaded_classes(void);

#define REQUIRE_ROWS(load, rows)               \
    do {                                       \
        REQUIRE_OK(load);                      \
        ck_assert_str_eq(loaded_rows(), rows); \
    } while (0)

#define REQUIRE_REFUSAL(load, words) REQUIRE_FAILURE(load, FM_ERROR_INPUT, words)

/* The last load left this note, and it holds these words. */
void require_note(const char *code, const char *words);

/* Writes a black PNG. */
void write_blank_picture(const char *path, uint32_t width, uint32_t height);

#endif
