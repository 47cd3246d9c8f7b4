/* Handing the inputs of a plan to their format. */
#ifndef FM_FORMAT_INPUT_H
#define FM_FORMAT_INPUT_H

#include "format/plan.h"

/* What the threads of a load keep from file to file. Empty when zeroed. */
typedef struct fm_readers {
    unsigned count;
    fm_buffer *bytes;
    char *scratches;
    bool read_images; /* Each file was one image. */
} fm_readers;

/* These read one source, or all the plan's label files. Release the readers after a failure too. */
fm_status fm_readers_read_source(fm_readers *readers, const fm_plan *plan, const fm_source *source,
                                 fm_dataset *dataset, fm_error *err);
fm_status fm_readers_read_files(fm_readers *readers, const fm_plan *plan, fm_dataset *dataset,
                                fm_error *err);
void fm_readers_release(fm_readers *readers, const fm_format *format);

/* The buffer's bytes, with FM_INPUT_PADDING zeros after them. */
fm_status fm_input_pad(fm_buffer *buffer, fm_span *bytes, fm_error *err);

#endif
