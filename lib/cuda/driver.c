#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static fm_cuda_driver driver;
static fm_error load_error; /* Its status is FM_OK once the driver is loaded. */

const fm_cuda_driver *const fm_cuda = &driver;

static const char *describe(fm_cuda_result result)
{
    const char *words = NULL;
    return driver.describe(result, &words) == FM_CUDA_SUCCESS && words ? words : "unknown error";
}

fm_status fm_cuda_checked(fm_cuda_result result, const char *action, fm_error *err)
{
    switch (result) {
    case FM_CUDA_SUCCESS:
        return FM_OK;
    case FM_CUDA_ERROR_OUT_OF_MEMORY:
        return fm_fail(err, FM_ERROR_MEMORY, "CUDA cannot %s: the device is out of memory", action);
    case FM_CUDA_ERROR_NO_BINARY_FOR_GPU:
    case FM_CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return fm_fail(err, FM_ERROR_UNAVAILABLE,
                       "CUDA cannot %s: %s; build with this GPU's architecture in CUDA_ARCHS",
                       action, describe(result));
    default:
        return fm_fail(err, FM_ERROR_DEVICE, "CUDA cannot %s: %s (error %u)", action,
                       describe(result), result);
    }
}

static fm_status look_up(void *library, const char *symbol, void *function, fm_error *err)
{
    void *address = dlsym(library, symbol);
    if (!address)
        return fm_fail(err, FM_ERROR_UNAVAILABLE, "the CUDA driver lacks %s; update it", symbol);
    memcpy(function, &address, sizeof address);
    return FM_OK;
}

/* The library stays open for good, as the driver keeps threads and handlers of its own. */
static fm_status open_driver(fm_error *err)
{
    if (!fm_cuda_image())
        return fm_fail(err, FM_ERROR_UNAVAILABLE,
                       "this library was built without CUDA; build it with `make CUDA=1`");
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fm_fail(err, FM_ERROR_UNAVAILABLE,
                       "there is no CUDA driver (%s); install NVIDIA's, or use the CPU", dlerror());

#define X(name, symbol, parameters) FM_TRY(look_up(library, #symbol, &driver.name, err));
    FM_CUDA_CALLS(X)
#undef X

    fm_cuda_result result = driver.init(0);
    if (result == FM_CUDA_SUCCESS)
        result = driver.count_devices(&driver.devices);
    if (result != FM_CUDA_SUCCESS)
        return fm_fail(err, FM_ERROR_UNAVAILABLE,
                       "CUDA cannot start: %s (error %u); check nvidia-smi and "
                       "CUDA_VISIBLE_DEVICES, or use the CPU",
                       describe(result), result);
    return FM_OK;
}

static void load_once(void)
{
    load_error.status = open_driver(&load_error);
}

fm_status fm_cuda_load(fm_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (load_error.status != FM_OK && err)
        *err = load_error;
    return load_error.status;
}
