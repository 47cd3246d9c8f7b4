/* The formats that the build found, and which of them a file is in. */
#ifndef FM_FORMAT_REGISTRY_H
#define FM_FORMAT_REGISTRY_H

#include "format/format.h"

typedef struct fm_recognition {
    const fm_format *format; /* NULL if none fits. */
    fm_confidence confidence;
    bool blank; /* The file holds white space at most. */
} fm_recognition;

/* The format that the options name or imply; NULL if they leave it open. */
fm_status fm_format_of_options(const fm_load_options *options, const fm_format **format,
                               fm_error *err);

/* NULL if there is none. */
const fm_format *fm_format_named(const char *name);

/* Whether a format, or any if it is NULL, reads files with this extension. */
bool fm_format_reads(const fm_format *format, fm_span extension);

/* Asks every format about the start of a source, or of a file. */
fm_status fm_format_recognize(const fm_source *source, const fm_load_options *options,
                              fm_recognition *verdict, fm_error *err);
fm_status fm_format_recognize_file(const fm_context *context, const char *path,
                                   const fm_load_options *options, fm_recognition *verdict,
                                   fm_error *err);

/* Refuses a file or folder, giving the cause and then the formats that are known. */
fm_status fm_format_refuse_unknown(const fm_load_options *options, const char *path,
                                   const char *cause, fm_error *err);

#endif
