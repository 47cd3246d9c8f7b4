/* The only file that differs between a build with CUDA and one without. */
#include "cuda/driver.h"

const void *fm_cuda_image(void)
{
#ifdef FM_WITH_CUDA
    static _Alignas(16) const unsigned char fatbin[] = {
#include "kernels.fatbin.inc"
    };
    return fatbin;
#else
    return NULL;
#endif
}
