#include "cuda/device.h"

#include <pthread.h>

#include <fruitmetrics/cuda.h>

#include "base/memory.h"
#include "geometry/boxes.h"

enum {
    MOST_DEVICES = 64,
    MOST_BLOCKS = INT32_MAX,
    BLOCK_WARPS = FM_CUDA_BLOCK / FM_CUDA_WARP,
    BUSY_WARPS = 8192, /* About what the largest devices run at once. */
    MOST_CELLS_A_THREAD = 4,
};

struct fm_cuda_device {
    struct CUctx_st *context; /* NULL until the device is set up; then kept for good. */
    struct CUfunc_st *kernels[FM_MEASURE_DISTANCE + 1][FM_FLOAT32 + 1];
};

static fm_cuda_device devices[MOST_DEVICES];
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;

static fm_status push_context(struct CUctx_st *context, fm_error *err)
{
    return fm_cuda_checked(fm_cuda->push_context(context), "enter the device's context", err);
}

fm_status fm_cuda_leave(fm_status status, fm_error *err)
{
    struct CUctx_st *left;
    return fm_cuda_checked_after(status, fm_cuda->pop_context(&left), "leave the device's context",
                                 err);
}

static fm_status find_kernels(fm_cuda_device *device, struct CUmod_st *module, fm_error *err)
{
#define X(symbol, measure, type, Real)                                                           \
    FM_TRY(                                                                                      \
        fm_cuda_checked(fm_cuda->get_function(&device->kernels[measure][type], module, #symbol), \
                        "find the kernel " #symbol, err));
    FM_CUDA_KERNELS(X)
#undef X
    return FM_OK;
}

static fm_status load_kernels(fm_cuda_device *device, struct CUctx_st *context, fm_error *err)
{
    struct CUmod_st *module;
    FM_TRY(push_context(context, err));
    fm_status status =
        fm_cuda_checked(fm_cuda->load_module(&module, fm_cuda_image()), "load the kernels", err);
    if (status == FM_OK) {
        status = find_kernels(device, module, err);
        if (status == FM_OK)
            device->context = context;
        else
            status = fm_cuda_checked_after(status, fm_cuda->unload_module(module), "unload", err);
    }
    return fm_cuda_leave(status, err);
}

/* A failure, such as a device that is full for now, leaves it to be tried again. */
static fm_status set_up(int number, fm_error *err)
{
    int handle;
    struct CUctx_st *context;
    FM_TRY(fm_cuda_checked(fm_cuda->get_device(&handle, number), "find the device", err));
    FM_TRY(fm_cuda_checked(fm_cuda->retain_context(&context, handle), "open the device", err));

    const fm_status status = load_kernels(&devices[number], context, err);
    if (devices[number].context)
        return status;
    return fm_cuda_checked_after(status, fm_cuda->release_context(handle), "close the device", err);
}

fm_status fm_cuda_prepare(int device, fm_error *err)
{
    FM_TRY(fm_cuda_load(err));
    const int usable = fm_cuda->devices < MOST_DEVICES ? fm_cuda->devices : MOST_DEVICES;
    if (device < 0 || device >= usable)
        return fm_fail(err, FM_ERROR_UNAVAILABLE,
                       "there is no CUDA device %d; %d can be used, counting from 0", device,
                       usable);

    pthread_mutex_lock(&setup_lock);
    const fm_status status = devices[device].context ? FM_OK : set_up(device, err);
    pthread_mutex_unlock(&setup_lock);
    return status;
}

fm_status fm_cuda_enter(int number, const fm_cuda_device **device, fm_error *err)
{
    FM_TRY(fm_cuda_prepare(number, err));
    *device = &devices[number];
    return push_context(devices[number].context, err);
}

/* A long share spreads the cost of finding its first image, but only a large job has enough of them
 * to fill the device. A warp takes its images in turn, so a share is at most an average image. */
static size_t choose_share(const fm_cuda_job *job)
{
    const size_t width = FM_CUDA_STORE_BYTES / fm_real_size(job->batch.type);
    const size_t one_cell_each = width * FM_CUDA_CELL_ROWS * FM_CUDA_WARP;
    const size_t cells_each =
        fm_min(fm_pieces(job->pairs, one_cell_each * BUSY_WARPS), MOST_CELLS_A_THREAD);
    const size_t average_image = fm_pieces(job->pairs, fm_batch_images(&job->batch));
    const size_t least_to_fit = fm_pieces(job->pairs, (size_t)MOST_BLOCKS * BLOCK_WARPS);
    return fm_max(fm_min(cells_each * one_cell_each, average_image), least_to_fit);
}

fm_status fm_cuda_launch(const fm_cuda_device *device, fm_measure measure, fm_cuda_job job,
                         void *stream, fm_error *err)
{
    job.share = choose_share(&job);
    const unsigned blocks = (unsigned)fm_pieces(job.pairs, job.share * BLOCK_WARPS);
    void *arguments[] = {&job};
    return fm_cuda_checked(fm_cuda->launch(device->kernels[measure][job.batch.type], blocks, 1, 1,
                                           FM_CUDA_BLOCK, 1, 1, 0, stream, arguments, NULL),
                           "launch the kernel", err);
}
