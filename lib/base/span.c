#include "base/span.h"

fm_span fm_span_trim(fm_span span)
{
    while (span.length > 0 && fm_is_space(span.at[span.length - 1]))
        span.length--;
    while (span.length > 0 && fm_is_space(span.at[0]))
        span = fm_span_after(span, 1);
    return span;
}

bool fm_span_alike(fm_span a, fm_span b)
{
    a = fm_span_trim(a);
    b = fm_span_trim(b);
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++) {
        if (fm_lower(a.at[i]) != fm_lower(b.at[i]))
            return false;
    }
    return true;
}

bool fm_is_one_of(fm_span word, const char *words)
{
    for (const char *at = words; *at && word.length > 0; at += *at == ' ') {
        size_t same = 0;
        while (same < word.length && at[same] > ' ' &&
               fm_lower(at[same]) == fm_lower(word.at[same]))
            same++;
        if (same == word.length && at[same] <= ' ')
            return true;
        while (*at > ' ')
            at++;
    }
    return false;
}

const char *fm_span_find(fm_span span, const char *text)
{
    return span.length > 0 ? memmem(span.at, span.length, text, strlen(text)) : NULL;
}

bool fm_span_split(fm_span *rest, char separator, fm_span *part)
{
    if (rest->length == 0)
        return false;
    const char *found = memchr(rest->at, separator, rest->length);
    *part = (fm_span){rest->at, found ? (size_t)(found - rest->at) : rest->length};

    const size_t taken = part->length + (found != NULL);
    *rest = fm_span_after(*rest, taken);
    return true;
}

fm_span fm_path_name(fm_span path)
{
    size_t start = path.length;
    while (start > 0 && path.at[start - 1] != '/' && path.at[start - 1] != '\\')
        start--;
    return fm_span_after(path, start);
}

fm_span fm_path_folder(fm_span path)
{
    const size_t with_slash = path.length - fm_path_name(path).length;
    return (fm_span){path.at, with_slash > 1 ? with_slash - 1 : with_slash}; /* The root stays. */
}

fm_span fm_path_extension(fm_span path)
{
    const fm_span name = fm_path_name(path);
    size_t start = name.length;
    while (start > 1 && name.at[start - 1] != '.')
        start--;
    return start > 1 ? fm_span_after(name, start) : (fm_span){"", 0};
}

fm_span fm_path_without_extension(fm_span path)
{
    const size_t extension = fm_path_extension(path).length;
    return (fm_span){path.at, extension ? path.length - extension - 1 : path.length};
}

fm_span fm_path_stem(fm_span path)
{
    return fm_path_without_extension(fm_path_name(path));
}

bool fm_is_picture_name(fm_span path)
{
    return fm_is_one_of(fm_path_extension(path),
                        "jpg png jpeg bmp tif tiff webp mpo dng pfm avif heic heif jp2 jpeg2000");
}
