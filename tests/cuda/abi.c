/* Compiles only if lib/cuda/driver.h agrees with the toolkit's cuda.h. */
#include "cuda/driver.h"

#if __has_include(<cuda.h>)
#include <cuda.h>

#define EXPANDED(symbol) #symbol

/* cuda.h renames a call that has a newer version, which makes its name longer. */
#define X(name, symbol, parameters)                                                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&(symbol)), __typeof__(fm_cuda->name)), \
                   #symbol " has another type");                                                   \
    _Static_assert(sizeof EXPANDED(symbol) == sizeof #symbol, #symbol " has a newer version");
FM_CUDA_CALLS(X)

#define SAME(name, theirs) _Static_assert((int)FM_CUDA_##name == (int)(theirs), #theirs)
SAME(SUCCESS, CUDA_SUCCESS);
SAME(ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
SAME(ERROR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME(ERROR_NO_BINARY_FOR_GPU, CUDA_ERROR_NO_BINARY_FOR_GPU);
SAME(ERROR_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
SAME(POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
#endif
