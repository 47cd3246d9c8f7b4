/* One member of the ZIP archive that NumPy's .npz is. Read arrays through codec/npy.h. */
#ifndef FM_CODEC_NPZ_H
#define FM_CODEC_NPZ_H

#include "base/source.h"

typedef struct fm_npz fm_npz;

/* A ZIP archive whose first member is an .npy. */
bool fm_is_npz(fm_span head);

/* Opens "<member>.npy", or the only array if `member` is NULL, and gives its inflated size. */
fm_status fm_npz_open(const fm_context *context, const fm_source *source, const char *member,
                      fm_npz **npz, uint64_t *size, fm_error *err);

/* Exactly `size` bytes. Reading the member's last byte tests its checksum. */
fm_status fm_npz_read(fm_npz *npz, void *bytes, size_t size, fm_error *err);
void fm_npz_close(fm_npz *npz);

#endif
