/* The header of an .npy file: a Python dict such as
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (480, 640), } */
#ifndef FM_CODEC_NPY_HEADER_H
#define FM_CODEC_NPY_HEADER_H

#include "codec/npy.h"

/* Sets the reader's `array`, `fortran_order` and `swapped`. The array's bytes fit a size_t. */
fm_status fm_npy_parse_header(fm_span header, fm_npy_reader *reader, fm_error *err);
void fm_npy_put_header(const fm_ndarray *array, fm_buffer *header);

#endif
