/* Matrices of arrays that are already on the device. */
#include <fruitmetrics/cuda.h>

#include "cuda/device.h"
#include "geometry/batch.h"

/* A kernel that faults spoils the context for everything else in the process, so look first. */
static fm_status check_pointer(const void *pointer, size_t alignment, const char *name,
                               fm_error *err)
{
    const fm_cuda_address address = (uintptr_t)pointer;
    if (address % alignment != 0)
        return fm_fail(err, FM_ERROR_ARGUMENT, "%s are not aligned to their type", name);

    fm_cuda_address on_device = 0;
    const fm_cuda_result result =
        fm_cuda->get_attribute(&on_device, FM_CUDA_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
    if (result != FM_CUDA_ERROR_INVALID_VALUE)
        FM_TRY(fm_cuda_checked(result, "examine a pointer", err));
    if (result != FM_CUDA_SUCCESS || on_device != address)
        return fm_fail(err, FM_ERROR_ARGUMENT,
                       "%s are not in this device's memory; copy them there first", name);
    return FM_OK;
}

static fm_status check_pointers(const fm_cuda_job *job, fm_error *err)
{
    const fm_batch *batch = &job->batch;
    const size_t real = fm_real_size(batch->type);
    FM_TRY(check_pointer(batch->a.values, real, "the boxes of a", err));
    FM_TRY(check_pointer(batch->b.values, real, "the boxes of b", err));
    FM_TRY(check_pointer(job->out, real, "the results", err));
    if (batch->crowd)
        FM_TRY(check_pointer(batch->crowd, 1, "the crowd flags", err));
    if (!batch->a_offsets)
        return FM_OK;
    FM_TRY(check_pointer(batch->a_offsets, sizeof(int64_t), "the offsets of a", err));
    FM_TRY(check_pointer(batch->b_offsets, sizeof(int64_t), "the offsets of b", err));
    return check_pointer(job->starts, sizeof(int64_t), "the matrices' starts", err);
}

static fm_status count_pairs(fm_cuda_job *job, fm_error *err)
{
    if (job->batch.a_offsets) {
        if (job->batch.images == 0 && job->pairs > 0)
            return fm_fail(err, FM_ERROR_ARGUMENT, "the batch has pairs but no images");
        return FM_OK;
    }
    int64_t starts[2];
    FM_TRY(fm_batch_starts(&job->batch, starts, err));
    job->pairs = (size_t)starts[1];
    return FM_OK;
}

static fm_status enqueue(fm_measure measure, const fm_batch *batch, const fm_cuda_output *output,
                         fm_error *err)
{
    fm_cuda_job job = {*batch, output->starts, output->values, output->pairs, 0};
    if (measure != FM_MEASURE_IOU)
        job.batch.crowd = NULL;
    FM_TRY(fm_batch_check_shape(batch, err));
    FM_TRY(count_pairs(&job, err));
    if (job.pairs == 0)
        return fm_cuda_prepare(output->device, err);

    const fm_cuda_device *device;
    FM_TRY(fm_cuda_enter(output->device, &device, err));
    fm_status status = check_pointers(&job, err);
    if (status == FM_OK)
        status = fm_cuda_launch(device, measure, job, output->stream, err);
    return fm_cuda_leave(status, err);
}

fm_status fm_cuda_enqueue_iou(const fm_batch *batch, const fm_cuda_output *output, fm_error *err)
{
    return enqueue(FM_MEASURE_IOU, batch, output, err);
}

fm_status fm_cuda_enqueue_distance(const fm_batch *batch, const fm_cuda_output *output,
                                   fm_error *err)
{
    return enqueue(FM_MEASURE_DISTANCE, batch, output, err);
}
