/* The matrices of matrix.h on an NVIDIA GPU, from the same formulas.
 *
 * The kernels are there if the library was built with `make CUDA=1`. The driver is loaded on first
 * use; without the kernels, a driver or the device, every call fails with FM_ERROR_UNAVAILABLE and
 * says which is missing. Work runs in the device's primary context, which the CUDA runtime and
 * PyTorch also use, and the thread's current context is left as it was. Threads may call together.
 * Resetting a device after using it here is not supported.
 */
#ifndef FRUITMETRICS_CUDA_H
#define FRUITMETRICS_CUDA_H

#include <fruitmetrics/matrix.h>

/* Tells whether a device can be used, and if not, why. Devices count from 0. The first success
 * loads the kernels, which may wait for the device: call it ahead of work that must not wait. */
FM_API fm_status fm_cuda_prepare(int device, fm_error *err);

/* ---- Arrays in host memory
 *
 * As fm_iou_batch() and fm_distance_batch(). The boxes must fit the device; the results need not,
 * as they come back in pieces. Expect the copy back to cost about as much as the CPU call. */

FM_API fm_status fm_cuda_iou_batch(fm_context *context, int device, const fm_batch *batch,
                                   void *out, fm_error *err);
FM_API fm_status fm_cuda_distance_batch(fm_context *context, int device, const fm_batch *batch,
                                        void *out, fm_error *err);

/* ---- Arrays in device memory */

typedef struct fm_cuda_output {
    int device;
    void *stream; /* A cudaStream_t or CUstream of that device; NULL for its default stream. */
    void *values; /* On the device. */

    /* For a batch with offsets: a copy on the device of what fm_batch_starts() gives, and its last
     * entry. Not read otherwise. */
    const int64_t *starts;
    size_t pairs;
} fm_cuda_output;

/* These put one kernel on the stream and return, with no allocation, copy or wait. Everything that
 * the batch points to is on the device, the offsets too, and must stay until the kernel has run.
 *
 * A pointer that the device cannot reach is refused, but no value is checked: the offsets must be
 * sound, a box of negative size has an IoU of 0, and one that is not finite gives no useful figure.
 */
FM_API fm_status fm_cuda_enqueue_iou(const fm_batch *batch, const fm_cuda_output *output,
                                     fm_error *err);
FM_API fm_status fm_cuda_enqueue_distance(const fm_batch *batch, const fm_cuda_output *output,
                                          fm_error *err);

#endif
