/* One program checks the CUDA calls against whichever libcuda.so.1 it finds: the stand-in or the
 * real one. It uses no test framework, so that it builds on a GPU host that has only a compiler. */
#ifndef FM_TESTS_CUDA_CHECK_H
#define FM_TESTS_CUDA_CHECK_H

#include <string.h>

#include <fruitmetrics/cuda.h>

#include "cuda/standin.h"
#include "support/batches.h"

extern fm_error check_error;
extern standin_controls *standin; /* NULL on a real driver. */

_Noreturn void check_failed(const char *file, int line, const char *condition);

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == FM_OK)
#define CHECK_FAILURE(call, status, words) \
    CHECK((call) == (status) && strstr(check_error.message, words))

/* Memory on device 0, holding a copy of `bytes` unless that is NULL. NULL if the device is full. */
void *device_copy(const void *bytes, size_t size);
void device_write(void *to, const void *from, size_t size);
void device_read(void *to, const void *from, size_t size);
void device_free(const void *memory);

/* A batch with every array on device 0, and room for the results `shift` numbers into a buffer. */
typedef struct device_batch {
    fm_batch batch;
    fm_cuda_output output;
    void *buffer;
} device_batch;

device_batch device_batch_new(const test_batch *made, size_t shift);
void device_batch_free(device_batch *sent);

/* Whether these are the CPU's results, in every bit. */
bool equals_the_cpu(bool distance, const test_batch *made, const void *results);

void check_agreement(void);
void check_faults(void); /* Needs the stand-in. */

#endif
