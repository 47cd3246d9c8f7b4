/* See standin.h. Under AddressSanitizer, device memory is poisoned outside copies and kernels, so
 * host code that reads it is caught as surely as a kernel that overruns. */
#include "cuda/standin.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* As much of CUDA C++ as the kernels use. NOLINTBEGIN */
#define __CUDACC__
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
static struct {
    unsigned x;
} blockIdx, threadIdx;
#include "cuda/kernels.cu"
/* NOLINTEND */

extern "C" {
standin_controls standin = {size_t{64} << 30, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, nullptr};
}

namespace
{

using result = unsigned;
using kernel = void (*)(fm_cuda_job);

enum : result { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE = 100, NOT_FOUND = 500 };

constexpr size_t ALIGNMENT = 256;
constexpr size_t HUGE_BYTES = size_t{1} << 30; /* Mapped lazily, as tests touch little of it. */
constexpr int GARBAGE = 0xCD;
constexpr uint32_t FATBIN_MAGIC = 0xBA55ED50;

struct context {
    int retained;
};

struct allocation {
    size_t size;
    const context *owner;
};

std::mutex lock;
context contexts[STANDIN_DEVICES];
std::map<char *, allocation> allocations;
size_t used;
thread_local std::vector<context *> stack;

void demand(bool holds, const char *rule)
{
    if (holds)
        return;
    std::fprintf(stderr, "stand-in driver: %s\n", rule);
    std::abort();
}

context *current()
{
    demand(!stack.empty() && stack.back()->retained > 0, "this call needs a live context");
    return stack.back();
}

bool on_device(char *at, size_t size)
{
    auto found = allocations.upper_bound(at);
    if (found == allocations.begin())
        return false;
    --found;
    return found->second.owner == current() && at + size <= found->first + found->second.size;
}

void hide_device_memory([[maybe_unused]] bool hidden)
{
#ifdef __SANITIZE_ADDRESS__
    for (const auto &[at, block] : allocations) {
        if (block.size >= HUGE_BYTES)
            continue;
        if (hidden)
            ASAN_POISON_MEMORY_REGION(at, block.size);
        else
            ASAN_UNPOISON_MEMORY_REGION(at, block.size);
    }
#endif
}

/* Runs a call's body, unless it is the one to fail. */
template <typename Body> result attempt(Body body)
{
    const std::lock_guard<std::mutex> guard(lock);
    return ++standin.calls == standin.failing_call ? standin.failure : body();
}

/* A call that gives something back does so even as it reports a failure. */
template <typename Body> result give_back(Body body)
{
    const std::lock_guard<std::mutex> guard(lock);
    body();
    return ++standin.calls == standin.failing_call ? standin.failure : SUCCESS;
}

result copy(void *to, const void *from, char *device_side, size_t size)
{
    return attempt([&] {
        demand(on_device(device_side, size), "a copy must lie inside an allocation");
        hide_device_memory(false);
        std::memcpy(to, from, size);
        hide_device_memory(true);
        standin.copies++;
        return SUCCESS;
    });
}

char *take_memory(size_t size)
{
    void *at = nullptr;
    if (size < HUGE_BYTES)
        return posix_memalign(&at, ALIGNMENT, size) == 0 ? static_cast<char *>(at) : nullptr;
    at = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    return at == MAP_FAILED ? nullptr : static_cast<char *>(at);
}

void run_grid(kernel function, unsigned blocks, unsigned threads, const fm_cuda_job &job)
{
    const size_t wanted = standin.last_blocks ? least(standin.last_blocks, blocks) : blocks;
    hide_device_memory(false);
    for (blockIdx.x = blocks - unsigned(wanted); blockIdx.x < blocks; blockIdx.x++) {
        for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++)
            function(job);
    }
    hide_device_memory(true);
}

} // namespace

/* A device address is declared as a pointer, which is passed as the driver's 64-bit integer is. */
extern "C" {

result cuInit(unsigned flags)
{
    const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
    demand(flags == 0, "cuInit takes no flags");
    return visible && !*visible ? NO_DEVICE : SUCCESS;
}

result cuGetErrorString(result error, const char **words)
{
    *words = error == NO_DEVICE ? "no device is visible" : nullptr;
    return *words ? SUCCESS : INVALID_VALUE;
}

result cuDeviceGetCount(int *count)
{
    *count = STANDIN_DEVICES;
    return SUCCESS;
}

result cuDeviceGet(int *handle, int number)
{
    demand(number >= 0 && number < STANDIN_DEVICES, "there is no such device");
    return attempt([&] {
        *handle = number;
        return SUCCESS;
    });
}

result cuDevicePrimaryCtxRetain(context **primary, int handle)
{
    return attempt([&] {
        *primary = &contexts[handle];
        contexts[handle].retained++;
        standin.retained_contexts++;
        return SUCCESS;
    });
}

result cuDevicePrimaryCtxRelease_v2(int handle)
{
    return give_back([&] {
        demand(contexts[handle].retained-- > 0, "the context was not retained");
        standin.retained_contexts--;
    });
}

result cuCtxPushCurrent_v2(context *entered)
{
    return attempt([&] {
        stack.push_back(entered);
        standin.pushed_contexts++;
        return SUCCESS;
    });
}

result cuCtxPopCurrent_v2(context **left)
{
    return give_back([&] {
        *left = current();
        stack.pop_back();
        standin.pushed_contexts--;
    });
}

/* A module is known by the context that it was loaded into. */
result cuModuleLoadData(context **module, const void *image)
{
    demand(std::memcmp(image, &FATBIN_MAGIC, sizeof FATBIN_MAGIC) == 0, "the image is no fatbin");
    return attempt([&] {
        *module = current();
        standin.live_modules++;
        return SUCCESS;
    });
}

result cuModuleUnload(const context *module)
{
    return give_back([&] {
        demand(module == current(), "the module is of another context");
        standin.live_modules--;
    });
}

result cuModuleGetFunction(kernel *function, const context *module, const char *name)
{
    return attempt([&] {
        demand(module == current(), "the module is of another context");
        *function = nullptr;
#define X(symbol, measure, type, Real)   \
    if (std::strcmp(name, #symbol) == 0) \
        *function = symbol;
        FM_CUDA_KERNELS(X)
#undef X
        return *function ? SUCCESS : NOT_FOUND;
    });
}

result cuMemGetInfo_v2(size_t *free_bytes, size_t *all_bytes)
{
    return attempt([&] {
        current();
        *free_bytes = standin.memory - used;
        *all_bytes = standin.memory;
        return SUCCESS;
    });
}

result cuMemAlloc_v2(char **at, size_t size)
{
    demand(size > 0, "an allocation may not be empty");
    return attempt([&] {
        *at = size <= standin.memory - used ? take_memory(size) : nullptr;
        if (!*at)
            return OUT_OF_MEMORY;
        std::memset(*at, GARBAGE, size < HUGE_BYTES ? size : 0);
        allocations[*at] = {size, current()};
        used += size;
        hide_device_memory(true);
        standin.allocations++;
        standin.live_allocations++;
        return SUCCESS;
    });
}

result cuMemFree_v2(char *at)
{
    return give_back([&] {
        demand(allocations.count(at) && on_device(at, 1), "this was not allocated");
        const size_t size = allocations[at].size;
        allocations.erase(at);
        used -= size;
        standin.live_allocations--;
        if (size < HUGE_BYTES)
            std::free(at);
        else
            munmap(at, size);
    });
}

result cuMemcpyHtoD_v2(char *to, const void *from, size_t size)
{
    return copy(to, from, to, size);
}

result cuMemcpyDtoH_v2(void *to, char *from, size_t size)
{
    return copy(to, from, from, size);
}

result cuPointerGetAttribute(char **device_pointer, unsigned /* attribute */, char *at)
{
    return attempt([&] {
        *device_pointer = at;
        return on_device(at, 1) ? SUCCESS : INVALID_VALUE;
    });
}

result cuLaunchKernel(kernel function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                      unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                      void *stream, void **arguments, void **extra)
{
    demand(blocks > 0 && blocks <= INT32_MAX && threads == FM_CUDA_BLOCK, "the grid is unsound");
    demand(blocks_y * blocks_z * threads_y * threads_z == 1 && !shared && !extra,
           "the stand-in runs flat grids only");
    return attempt([&] {
        const auto &job = *static_cast<const fm_cuda_job *>(arguments[0]);
        demand(on_device(static_cast<char *>(job.out), 1), "the results must be on the device");
        run_grid(function, blocks, threads, job);
        standin.launches++;
        standin.stream = stream;
        return SUCCESS;
    });
}
}
