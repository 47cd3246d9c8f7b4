#include "base/format.h"

#include <pthread.h>
#include <stdio.h>

static locale_t c_locale;

static void open_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t fm_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_c_locale);
    return c_locale;
}

size_t fm_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    const locale_t callers = uselocale(fm_c_locale()); /* Affects this thread alone. */
    const int length = vsnprintf(text, size, format, arguments);
    uselocale(callers);
    return length < 0 ? 0 : (size_t)length;
}

size_t fm_snprintf(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = fm_vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}
