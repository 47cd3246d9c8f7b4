/* A device with the kernels loaded into its primary context, and launching them there. */
#ifndef FM_CUDA_DEVICE_H
#define FM_CUDA_DEVICE_H

#include "cuda/driver.h"
#include "cuda/kernels.h"

typedef struct fm_cuda_device fm_cuda_device;

/* Makes the device current on this thread, setting it up if this is its first use. */
fm_status fm_cuda_enter(int number, const fm_cuda_device **device, fm_error *err);

/* Follows each successful fm_cuda_enter(), and passes on the status of the work between. */
fm_status fm_cuda_leave(fm_status status, fm_error *err);

/* The job must have pairs. Its share is chosen here. */
fm_status fm_cuda_launch(const fm_cuda_device *device, fm_measure measure, fm_cuda_job job,
                         void *stream, fm_error *err);

#endif
