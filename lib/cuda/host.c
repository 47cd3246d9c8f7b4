/* Matrices of arrays in host memory. The boxes go to the device once. The results come back in
 * pieces of whole rows, each computed as a small batch of its own into one reused buffer. */
#include <fruitmetrics/cuda.h>

#include "base/context.h"
#include "base/memory.h"
#include "cuda/device.h"
#include "geometry/batch.h"

enum { MOST_PIECE_BYTES = 256 << 20, FREE_MEMORY_SHARES = 4 };

typedef enum buffer { A, B, CROWD, OFFSETS, RESULTS, BUFFER_COUNT } buffer;

/* The lists that describe a piece, one after another in the OFFSETS buffer. */
typedef enum list { A_OFFSETS, B_OFFSETS, STARTS, LIST_COUNT } list;

typedef struct transfer {
    const fm_cuda_device *device;
    fm_measure measure;
    const fm_batch *batch;
    size_t pairs, piece_pairs;
    char *out;
    int64_t *lists; /* The host's copy of the OFFSETS buffer. */
    fm_cuda_address buffers[BUFFER_COUNT];
} transfer;

static void *pointer_to(const transfer *t, buffer which)
{
    return (void *)(uintptr_t)t->buffers[which]; /* NOLINT(performance-no-int-to-ptr) */
}

static fm_status allocate(transfer *t, buffer which, size_t bytes, fm_error *err)
{
    fm_cuda_address address;
    FM_TRY(fm_cuda_checked(fm_cuda->allocate(&address, bytes), "allocate", err));
    t->buffers[which] = address;
    return FM_OK;
}

static fm_status upload(const transfer *t, buffer which, const void *from, size_t bytes,
                        fm_error *err)
{
    return fm_cuda_checked(fm_cuda->upload(t->buffers[which], from, bytes), "copy to the device",
                           err);
}

/* The last row may end short of the stride. */
static fm_status send_boxes(transfer *t, buffer which, fm_boxes boxes, fm_error *err)
{
    const size_t numbers =
        (boxes.count - 1) * fm_boxes_stride(boxes) + fm_layout_width(boxes.layout);
    const size_t bytes = numbers * fm_real_size(t->batch->type);
    FM_TRY(allocate(t, which, bytes, err));
    return upload(t, which, boxes.values, bytes, err);
}

static fm_status send_inputs(transfer *t, fm_error *err)
{
    const fm_batch *batch = t->batch;
    FM_TRY(send_boxes(t, A, batch->a, err));
    FM_TRY(send_boxes(t, B, batch->b, err));
    if (!batch->crowd || t->measure != FM_MEASURE_IOU)
        return FM_OK;
    FM_TRY(allocate(t, CROWD, batch->b.count, err));
    return upload(t, CROWD, batch->crowd, batch->b.count, err);
}

/* Takes a part of the free memory, and leaves the rest to the device's other users. */
static fm_status allocate_piece(transfer *t, fm_error *err)
{
    const size_t entries = LIST_COUNT * (fm_batch_images(t->batch) + 1);
    t->lists = fm_alloc(entries, sizeof *t->lists);
    FM_TRY(fm_allocated(t->lists, err));
    FM_TRY(allocate(t, OFFSETS, entries * sizeof *t->lists, err));

    size_t free_bytes, all_bytes;
    FM_TRY(
        fm_cuda_checked(fm_cuda->get_memory(&free_bytes, &all_bytes), "measure its memory", err));
    const size_t real = fm_real_size(t->batch->type);
    t->piece_pairs = fm_max(fm_min(free_bytes / FREE_MEMORY_SHARES, MOST_PIECE_BYTES) / real, 1);

    const size_t with_last_row = t->piece_pairs + t->batch->b.count;
    return allocate(t, RESULTS, fm_min(with_last_row, t->pairs) * real, err);
}

/* Fills the lists for `images` images, cut to the rows between the cursors. */
static void describe_piece(const transfer *t, fm_cursor from, fm_cursor to, size_t images)
{
    int64_t *a_offsets = t->lists + A_OFFSETS * (images + 1);
    int64_t *b_offsets = t->lists + B_OFFSETS * (images + 1);
    int64_t *starts = t->lists + STARTS * (images + 1);
    for (size_t i = 0; i <= images; i++) {
        const size_t row = fm_batch_first_row(t->batch, from.image + i);
        a_offsets[i] = (int64_t)fm_min(fm_max(row, from.row), to.row);
        b_offsets[i] = (int64_t)fm_batch_first_column(t->batch, from.image + i);
    }
    starts[0] = 0;
    for (size_t i = 0; i < images; i++)
        starts[i + 1] =
            starts[i] + (a_offsets[i + 1] - a_offsets[i]) * (b_offsets[i + 1] - b_offsets[i]);
}

static fm_cuda_job job_on_device(const transfer *t, size_t images, size_t pairs)
{
    const int64_t *lists = pointer_to(t, OFFSETS);
    fm_cuda_job job = {*t->batch, lists + STARTS * (images + 1), pointer_to(t, RESULTS), pairs, 0};
    job.batch.a.values = pointer_to(t, A);
    job.batch.b.values = pointer_to(t, B);
    job.batch.crowd = pointer_to(t, CROWD);
    job.batch.images = images;
    job.batch.a_offsets = lists + A_OFFSETS * (images + 1);
    job.batch.b_offsets = lists + B_OFFSETS * (images + 1);
    return job;
}

/* The copies and the kernel share the default stream, which keeps them in order. */
static fm_status compute_piece(const transfer *t, fm_cursor from, fm_cursor to, fm_error *err)
{
    const size_t images = fm_min(to.image + 1, fm_batch_images(t->batch)) - from.image;
    const size_t pairs = to.pair - from.pair;
    describe_piece(t, from, to, images);
    FM_TRY(upload(t, OFFSETS, t->lists, LIST_COUNT * (images + 1) * sizeof *t->lists, err));
    FM_TRY(fm_cuda_launch(t->device, t->measure, job_on_device(t, images, pairs), NULL, err));

    const size_t real = fm_real_size(t->batch->type);
    return fm_cuda_checked(
        fm_cuda->download(t->out + from.pair * real, t->buffers[RESULTS], pairs * real),
        "run the kernel and copy its results", err);
}

static fm_status compute_pieces(const fm_context *context, transfer *t, fm_error *err)
{
    FM_TRY(send_inputs(t, err));
    FM_TRY(allocate_piece(t, err));
    for (fm_cursor at = {0}; at.pair < t->pairs;) {
        const fm_cursor end = fm_cursor_skip(t->batch, at, t->piece_pairs, 1);
        FM_TRY(fm_context_progress(context, "comparing boxes", (double)at.pair / (double)t->pairs,
                                   err));
        FM_TRY(compute_piece(t, at, end, err));
        at = end;
    }
    return FM_OK;
}

static fm_status measure_on_device(const fm_context *context, int device, fm_measure measure,
                                   const fm_batch *batch, void *out, fm_error *err)
{
    transfer t = {.measure = measure, .batch = batch, .out = out};
    FM_TRY(fm_batch_check(context, batch, out, &t.pairs, err));
    FM_TRY(fm_cuda_enter(device, &t.device, err));

    fm_status status = t.pairs > 0 ? compute_pieces(context, &t, err) : FM_OK;
    for (buffer which = A; which < BUFFER_COUNT; which++) {
        if (t.buffers[which])
            status = fm_cuda_checked_after(status, fm_cuda->release(t.buffers[which]),
                                           "free memory", err);
    }
    fm_free(t.lists);
    return fm_cuda_leave(status, err);
}

fm_status fm_cuda_iou_batch(fm_context *context, int device, const fm_batch *batch, void *out,
                            fm_error *err)
{
    return measure_on_device(context, device, FM_MEASURE_IOU, batch, out, err);
}

fm_status fm_cuda_distance_batch(fm_context *context, int device, const fm_batch *batch, void *out,
                                 fm_error *err)
{
    return measure_on_device(context, device, FM_MEASURE_DISTANCE, batch, out, err);
}
