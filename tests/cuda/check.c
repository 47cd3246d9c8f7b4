#include "cuda/check.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cuda/device.h"
#include "geometry/boxes.h"

fm_error check_error;
standin_controls *standin;

#ifdef WITHOUT_NVCC
/* The stand-in runs the kernels' source, and reads only the first word of their image. */
const void *fm_cuda_image(void)
{
    static const uint32_t fatbin_magic = 0xBA55ED50;
    return &fatbin_magic;
}
#endif

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s is false; the last error was \"%s\"\n", file, line, condition,
            check_error.message);
    exit(1);
}

static void enter(void)
{
    const fm_cuda_device *device;
    CHECK_OK(fm_cuda_enter(0, &device, &check_error));
}

static void leave(fm_cuda_result result)
{
    CHECK_OK(fm_cuda_leave(fm_cuda_checked(result, "serve the test", &check_error), &check_error));
}

void *device_copy(const void *bytes, size_t size)
{
    fm_cuda_address address;
    enter();
    fm_cuda_result result = fm_cuda->allocate(&address, fm_max(size, 1));
    if (result == FM_CUDA_ERROR_OUT_OF_MEMORY) {
        leave(FM_CUDA_SUCCESS);
        return NULL;
    }
    if (result == FM_CUDA_SUCCESS && bytes && size > 0)
        result = fm_cuda->upload(address, bytes, size);
    leave(result);
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

void device_write(void *to, const void *from, size_t size)
{
    enter();
    leave(size > 0 ? fm_cuda->upload((uintptr_t)to, from, size) : FM_CUDA_SUCCESS);
}

void device_read(void *to, const void *from, size_t size)
{
    enter();
    leave(size > 0 ? fm_cuda->download(to, (uintptr_t)from, size) : FM_CUDA_SUCCESS);
}

void device_free(const void *memory)
{
    enter();
    leave(memory ? fm_cuda->release((uintptr_t)memory) : FM_CUDA_SUCCESS);
}

device_batch device_batch_new(const test_batch *made, size_t shift)
{
    const size_t list_bytes = (made->batch.images + 1) * sizeof(int64_t);
    const size_t shift_bytes = shift * fm_real_size(made->batch.type);
    device_batch sent = {.batch = made->batch, .output.pairs = made->pairs};
    sent.batch.a.values = device_copy(made->batch.a.values, made->a_bytes);
    sent.batch.b.values = device_copy(made->batch.b.values, made->b_bytes);
    if (made->batch.crowd)
        sent.batch.crowd = device_copy(made->batch.crowd, made->batch.b.count);
    if (made->batch.images != 1) {
        sent.batch.a_offsets = device_copy(made->batch.a_offsets, list_bytes);
        sent.batch.b_offsets = device_copy(made->batch.b_offsets, list_bytes);
        sent.output.starts = device_copy(made->starts, list_bytes);
    } else {
        sent.batch.a_offsets = sent.batch.b_offsets = NULL;
    }
    sent.buffer = device_copy(NULL, shift_bytes + made->out_bytes);
    sent.output.values = sent.buffer ? (char *)sent.buffer + shift_bytes : NULL;
    return sent;
}

void device_batch_free(device_batch *sent)
{
    device_free(sent->batch.a.values);
    device_free(sent->batch.b.values);
    device_free(sent->batch.crowd);
    device_free(sent->batch.a_offsets);
    device_free(sent->batch.b_offsets);
    device_free(sent->output.starts);
    device_free(sent->buffer);
}

bool equals_the_cpu(bool distance, const test_batch *made, const void *results)
{
    void *want = fm_alloc(made->out_bytes, 1);
    CHECK_OK((distance ? fm_distance_batch : fm_iou_batch)(NULL, &made->batch, want, &check_error));
    const bool equal = memcmp(results, want, made->out_bytes) == 0;
    fm_free(want);
    return equal;
}

int main(void)
{
    if (fm_cuda_prepare(0, &check_error) != FM_OK) {
        fprintf(stderr, "%s\n", check_error.message);
        return 1;
    }
    standin = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin");
    check_agreement();
    if (standin)
        check_faults();
    printf("CUDA: every check passed on %s\n", standin ? "the stand-in driver" : "a GPU");
    return 0;
}
