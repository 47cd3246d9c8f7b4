#include <libexif/exif-data.h>

#include "base/memory.h"
#include "codec/picture_formats.h"

enum { LAST_ORIENTATION = 8, MOST_BLOCK_BYTES = 65533 };

/* The thumbnail's own orientation lies in the next directory, and is not looked at. */
static unsigned orientation_of(ExifData *data)
{
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const ExifByteOrder order = exif_data_get_byte_order(data);
    unsigned value = FM_UPRIGHT;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        value = exif_get_short(entry->data, order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        value = exif_get_long(entry->data, order);
    return value >= FM_UPRIGHT && value <= LAST_ORIENTATION ? value : FM_UPRIGHT;
}

fm_status fm_exif_orientation(const uint8_t *tiff, size_t size, unsigned *orientation,
                              fm_error *err)
{
    fm_buffer block = {0};
    fm_buffer_append(&block, FM_EXIF_HEADER, sizeof FM_EXIF_HEADER);
    fm_buffer_append(&block, tiff, fm_min(size, MOST_BLOCK_BYTES));

    ExifData *data = block.failed ? NULL : exif_data_new();
    const fm_status status = fm_allocated(data != NULL, err);
    if (data) {
        exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_load_data(data, (const unsigned char *)block.at, (unsigned)block.length);
        *orientation = orientation_of(data);
        exif_data_unref(data);
    }
    fm_buffer_release(&block);
    return status;
}
