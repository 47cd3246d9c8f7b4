/* Describing failures. A message reads "cause; remedy", in lower case and without a full stop,
 * and names an option as the command line spells it. */
#ifndef FM_BASE_ERROR_H
#define FM_BASE_ERROR_H

#include <fruitmetrics/core.h>

#include "base/format.h"

/* Where in the input something is. `file` may be NULL and `line` 0. */
typedef struct fm_place {
    const char *file;
    uint64_t line;
} fm_place;

#define FM_NOWHERE ((fm_place){NULL, 0})

/* These describe a failure and evaluate to its status. They are macros so that static analysis
 * can see that the status is not FM_OK. */
#define fm_fail_at(err, status, place, ...) \
    (fm_error_set(err, status, place, __VA_ARGS__), (fm_status)(status))
#define fm_fail(err, status, ...) fm_fail_at(err, status, FM_NOWHERE, __VA_ARGS__)
#define fm_refuse(err, place, ...) fm_fail_at(err, FM_ERROR_INPUT, place, __VA_ARGS__)
#define fm_fail_memory(err) fm_fail(err, FM_ERROR_MEMORY, "out of memory")
#define fm_fail_system(err, path, action) \
    (fm_error_set_system(err, path, action), (fm_status)FM_ERROR_IO)

/* Returns a failure to the caller; for functions that have nothing to clean up. */
#define FM_TRY(call)                     \
    do {                                 \
        const fm_status tried_ = (call); \
        if (tried_ != FM_OK)             \
            return tried_;               \
    } while (0)

void fm_error_set(fm_error *err, fm_status status, fm_place place, const char *format, ...)
    FM_PRINTF(4, 5);

/* "path: cannot <action>: <what errno says>". */
void fm_error_set_system(fm_error *err, const char *path, const char *action);

/* Gives a place to an error from code that knew none. One that has a file is left alone. */
void fm_error_locate(fm_error *err, fm_place place);

/* Writes "file:line", or the part of it that is known; returns the length written. */
size_t fm_place_format(fm_place place, char *text, size_t size);

/* The status of an allocation that reports success as a bool. */
static inline fm_status fm_allocated(bool ok, fm_error *err)
{
    return ok ? FM_OK : fm_fail_memory(err);
}

#endif
