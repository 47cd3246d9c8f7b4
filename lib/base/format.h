/* printf that writes a decimal point whatever the program's locale is. */
#ifndef FM_BASE_FORMAT_H
#define FM_BASE_FORMAT_H

#include <locale.h>
#include <stdarg.h>
#include <stddef.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#define FM_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

/* The "C" locale, for strtod_l and the like. */
locale_t fm_c_locale(void);

/* As snprintf: the result is the length that the whole text needs. */
size_t fm_snprintf(char *text, size_t size, const char *format, ...) FM_PRINTF(3, 4);
size_t fm_vsnprintf(char *text, size_t size, const char *format, va_list arguments) FM_PRINTF(3, 0);

/* The ending of a regular plural: "%zu image%s". */
static inline const char *fm_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
