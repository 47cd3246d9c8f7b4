#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

size_t fm_place_format(fm_place place, char *text, size_t size)
{
    const char *file = place.file ? place.file : "";
    if (place.line == 0)
        fm_snprintf(text, size, "%s", file);
    else
        fm_snprintf(text, size, "%s%s%" PRIu64, file, *file ? ":" : "line ", place.line);
    return strlen(text);
}

void fm_error_set(fm_error *err, fm_status status, fm_place place, const char *format, ...)
{
    if (!err)
        return;

    /* Built aside, because the arguments may quote the error that this one replaces. */
    fm_error built = {.status = status, .line = place.line};
    fm_snprintf(built.file, sizeof built.file, "%s", place.file ? place.file : "");
    size_t used = fm_place_format(place, built.message, sizeof built.file);
    if (used > 0)
        used += fm_snprintf(built.message + used, sizeof built.message - used, ": ");

    va_list arguments;
    va_start(arguments, format);
    fm_vsnprintf(built.message + used, sizeof built.message - used, format, arguments);
    va_end(arguments);
    *err = built;
}

void fm_error_set_system(fm_error *err, const char *path, const char *action)
{
    fm_error_set(err, FM_ERROR_IO, (fm_place){path, 0}, "cannot %s: %s", action, strerror(errno));
}

void fm_error_locate(fm_error *err, fm_place place)
{
    if (err && err->file[0] == '\0' && err->line == 0)
        fm_error_set(err, err->status, place, "%s", err->message);
}
