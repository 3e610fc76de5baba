#include "engine/backends.h"

#include "base/log.h"
#include "base/pipeline.h"
#include "base/share.h"
#include "base/slab.h"
#include "kernels/kernels.h"

#include <stdio.h>

enum { PINNED_SLABS = 80 };

_Static_assert((int)BACKENDS_MOST_GPUS < (int)SHARE_BUDGETS, "a share counts the host and each GPU");

// About what the launches and waits of a small job cost. Less work than this is done sooner on the
// CPU.
#define GPU_OVERHEAD_US 25.0

const char *const backend_choice_names[] = {"auto", "gpu", "cpu", NULL};

static backend cpu, gpus[BACKENDS_MOST_GPUS];
static budget gpu_memory[BACKENDS_MOST_GPUS];
static size_t gpu_count;
static const char *without_gpu = "--devices none";

static cudaError_t open_gpu(int ordinal, int contexts) {
    pool_device *device = NULL;
    cudaError_t error = pool_open(ordinal, contexts, &device);
    if (error)
        return error;
    error = kernels_check_device();
    if (error) {
        pool_close(device);
        return error;
    }
    pool_status status = pool_describe(device);
    gpu_memory[gpu_count] = (budget){.limit = LIMIT_DEVICE_MEMORY,
                                     .capacity = status.memory_bytes / 100 * limit_of(LIMIT_DEVICE_MEMORY),
                                     .number = (unsigned)gpu_count + 1};
    backend *gpu = &gpus[gpu_count];
    *gpu = (backend){.run = &gpu_operations,
                     .device = device,
                     .memory = &gpu_memory[gpu_count],
                     .piece_bytes = SLAB_BYTES,
                     .piece_values = 1 << 27,
                     .window = 7};
    snprintf(gpu->device_name, sizeof gpu->device_name, "%s", status.name);
    gpu_count++;
    return cudaSuccess;
}

static bool open_gpus(const device_list *devices, int contexts) {
    cudaError_t why = cudaSuccess;
    int visible = MIN(pool_count_devices(&why), BACKENDS_MOST_GPUS);
    size_t wanted = devices->all ? (size_t)visible : devices->count;
    for (size_t i = 0; i < wanted; i++) {
        int ordinal = devices->all ? (int)i : devices->ordinals[i];
        cudaError_t error = visible == 0 ? why : open_gpu(ordinal, contexts);
        if (!error)
            continue;
        why = error;
        log_line("cannot use GPU %d: %s", ordinal, cudaGetErrorString(error));
        if (!devices->all)
            return false;
    }
    without_gpu = why == cudaErrorInsufficientDriver ? "no NVIDIA driver, or one too old for this CUDA"
                                                     : cudaGetErrorString(why);
    return true;
}

bool backends_open(const device_list *devices, int contexts) {
    cpu = (backend){.run = &cpu_operations,
                    .device_name = "cpu",
                    .memory = &host_budget,
                    .piece_bytes = SLAB_BYTES / 2,
                    .piece_values = 1 << 20,
                    .window = MIN(3 * workers_count(), BACKENDS_WIDEST_WINDOW)};
    if ((devices->all || devices->count > 0) && !open_gpus(devices, contexts))
        return false;
    void *pinned = gpu_count > 0 ? pool_pin((size_t)PINNED_SLABS * SLAB_STRIDE) : NULL;
    if (pinned)
        slab_lend(pinned, PINNED_SLABS);
    return true;
}

void backends_close(void) {
    slab_clear();
    pool_unpin();
    while (gpu_count > 0)
        pool_close(gpus[--gpu_count].device);
}

bool backends_have_faulted(void) {
    for (size_t i = 0; i < gpu_count; i++)
        if (!pool_is_healthy(gpus[i].device))
            return true;
    return false;
}

void backends_tidy(void) {
    for (size_t i = 0; i < gpu_count; i++)
        pool_tidy(gpus[i].device);
}

backend *backends_cpu(void) {
    return &cpu;
}

size_t backends_gpu_count(void) {
    return gpu_count;
}

backend *backends_gpu(size_t number) {
    return &gpus[number];
}

const char *backends_without_gpu(void) {
    return without_gpu;
}

backend *backends_choose(backend_choice choice, double cpu_us, problem *fault) {
    if (choice == BACKEND_CPU || (choice == BACKEND_AUTO && cpu_us < GPU_OVERHEAD_US))
        return &cpu;
    backend *best = NULL;
    for (size_t i = 0; i < gpu_count; i++)
        if (pool_is_healthy(gpus[i].device) && (!best || gpus[i].requests < best->requests))
            best = &gpus[i];
    if (best || choice == BACKEND_AUTO)
        return best ? best : &cpu;
    if (gpu_count > 0)
        problem_at(
            fault, PROBLEM_UNAVAILABLE, "/backend",
            "The GPU has faulted, and the server is starting afresh. Try again, or use backend auto or cpu.");
    else
        problem_at(fault, PROBLEM_NO_GPU, "/backend",
                   "This server has no GPU (%s). Use backend auto or cpu: the results are the same.",
                   without_gpu);
    return NULL;
}
