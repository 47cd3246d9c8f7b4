/* The few calls of the CUDA driver that we use, looked up at run time. They are declared here so
 * that the library builds without the toolkit; tests/cuda/abi.c holds them against its cuda.h. */
#ifndef FM_CUDA_DRIVER_H
#define FM_CUDA_DRIVER_H

#include "base/error.h"

struct CUctx_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

typedef unsigned fm_cuda_result;
typedef unsigned long long fm_cuda_address;

enum {
    FM_CUDA_SUCCESS = 0,
    FM_CUDA_ERROR_INVALID_VALUE = 1,
    FM_CUDA_ERROR_OUT_OF_MEMORY = 2,
    FM_CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
    FM_CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
    FM_CUDA_POINTER_ATTRIBUTE_DEVICE_POINTER = 3
};

/* X(our name, the driver's symbol, parameters) */
/* clang-format off */
#define FM_CUDA_CALLS(X)                                                                       \
    X(init, cuInit, (unsigned))                                                                \
    X(describe, cuGetErrorString, (fm_cuda_result, const char **))                             \
    X(count_devices, cuDeviceGetCount, (int *))                                                \
    X(get_device, cuDeviceGet, (int *, int))                                                   \
    X(retain_context, cuDevicePrimaryCtxRetain, (struct CUctx_st **, int))                     \
    X(release_context, cuDevicePrimaryCtxRelease_v2, (int))                                    \
    X(push_context, cuCtxPushCurrent_v2, (struct CUctx_st *))                                  \
    X(pop_context, cuCtxPopCurrent_v2, (struct CUctx_st **))                                   \
    X(load_module, cuModuleLoadData, (struct CUmod_st **, const void *))                       \
    X(unload_module, cuModuleUnload, (struct CUmod_st *))                                      \
    X(get_function, cuModuleGetFunction, (struct CUfunc_st **, struct CUmod_st *, const char *)) \
    X(get_memory, cuMemGetInfo_v2, (size_t *, size_t *))                                       \
    X(allocate, cuMemAlloc_v2, (fm_cuda_address *, size_t))                                    \
    X(release, cuMemFree_v2, (fm_cuda_address))                                                \
    X(upload, cuMemcpyHtoD_v2, (fm_cuda_address, const void *, size_t))                        \
    X(download, cuMemcpyDtoH_v2, (void *, fm_cuda_address, size_t))                            \
    X(get_attribute, cuPointerGetAttribute, (void *, unsigned, fm_cuda_address))               \
    X(launch, cuLaunchKernel, (struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned,     \
                               unsigned, unsigned, unsigned, struct CUstream_st *, void **, void **))
/* clang-format on */

typedef struct fm_cuda_driver {
#define X(name, symbol, parameters) fm_cuda_result(*name) parameters; /* NOLINT */
    FM_CUDA_CALLS(X)
#undef X
    int devices;
} fm_cuda_driver;

/* Filled by the first successful fm_cuda_load(), and constant from then on. */
extern const fm_cuda_driver *const fm_cuda;

fm_status fm_cuda_load(fm_error *err);

/* Turns the result of a driver call into a status: "CUDA cannot <action>: <the driver's words>". */
fm_status fm_cuda_checked(fm_cuda_result result, const char *action, fm_error *err);

/* The same for a call that cleans up, where the failure that led there comes first. */
static inline fm_status fm_cuda_checked_after(fm_status earlier, fm_cuda_result result,
                                              const char *action, fm_error *err)
{
    return earlier != FM_OK ? earlier : fm_cuda_checked(result, action, err);
}

/* The compiled kernels, or NULL in a build without them. */
const void *fm_cuda_image(void);

#endif
