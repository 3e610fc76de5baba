#include "pool/pool.h"

#include "pool/lender.h"
#include "pool/partition.h"

#include <stdio.h>
#include <stdlib.h>

// Freed device memory up to this much stays with the process for the next request.
#define CACHED_BYTES (512ULL << 20)
#define CACHED_BYTES_WHEN_IDLE (32ULL << 20)

struct pool_device {
    pool_status status;
    atomic_int fault;
    cudaStream_t allocator;
    cudaMemPool_t cache;
    atomic_bool was_used; // the cache, since pool_tidy
    partition for_long_work;
    lender lending;
    pool_context contexts[]; // those that the status counts, and then as many for long work
};

static char *pinned;
static size_t pinned_bytes;
static int pinned_through; // the device, so that unpinning on another thread opens no other
static _Thread_local bool is_urgent;

int pool_count_devices(cudaError_t *why) {
    // Otherwise the first request for each kernel waits for it to load.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    int count = 0;
    *why = cudaGetDeviceCount(&count);
    return *why == cudaSuccess ? count : 0;
}

static cudaError_t create_stream(const pool_device *device, pool_context *context) {
    if (context->lane == POOL_LONG && device->for_long_work.context)
        return partition_create_stream(&device->for_long_work, &context->stream);
    int lowest = 0, highest = 0;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    return error ? error
                 : cudaStreamCreateWithPriority(&context->stream, cudaStreamNonBlocking,
                                                context->lane == POOL_URGENT ? highest : lowest);
}

static cudaError_t context_open(const pool_device *device, pool_context *context) {
    cudaError_t error = create_stream(device, context);
    error = error ? error : cudaMallocHost((void **)&context->report, sizeof *context->report);
    if (context->lane == POOL_LONG)
        return error;
    error = error ? error : cudaEventCreate(&context->started);
    error = error ? error : cudaEventCreate(&context->computed);
    error = error ? error : cudaMallocHost((void **)&context->staging, POOL_STAGING_BYTES);
    error = error ? error : cudaMalloc((void **)&context->text, POOL_SCRATCH_BYTES);
    error = error ? error : cudaMalloc(&context->results, POOL_SCRATCH_BYTES);
    return error ? error : cudaMalloc((void **)&context->counts, POOL_SCRATCH_BYTES);
}

static void context_close(pool_context *context) {
    cudaFree(context->counts);
    cudaFree(context->results);
    cudaFree(context->text);
    cudaFreeHost(context->report);
    cudaFreeHost(context->staging);
    if (context->computed)
        cudaEventDestroy(context->computed);
    if (context->started)
        cudaEventDestroy(context->started);
    if (context->stream)
        cudaStreamDestroy(context->stream);
}

static cudaError_t open_contexts(pool_device *device) {
    pool_status *status = &device->status;
    partition_open(&device->for_long_work, status->ordinal);
    status->long_multiprocessors =
        device->for_long_work.context ? device->for_long_work.multiprocessors : status->multiprocessors * 3 / 4;
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < 2 * status->contexts && !error; i++) {
        pool_context *context = &device->contexts[i];
        context->lane = i >= status->contexts ? POOL_LONG : i == 1 ? POOL_URGENT : POOL_PIECES;
        error = context_open(device, context);
        lender_stock(&device->lending, context);
    }
    return error;
}

static cudaError_t device_open(pool_device *device) {
    pool_status *status = &device->status;
    struct cudaDeviceProp properties;
    cudaError_t error = cudaSetDevice(status->ordinal);
    error = error ? error : cudaGetDeviceProperties(&properties, status->ordinal);
    if (error)
        return error;
    snprintf(status->name, sizeof status->name, "%s", properties.name);
    status->major = properties.major;
    status->minor = properties.minor;
    status->multiprocessors = properties.multiProcessorCount;
    status->memory_bytes = properties.totalGlobalMem;
    status->cache_bytes = (size_t)properties.l2CacheSize;

    uint64_t cached = CACHED_BYTES;
    error = cudaDeviceGetDefaultMemPool(&device->cache, status->ordinal);
    error = error ? error : cudaMemPoolSetAttribute(device->cache, cudaMemPoolAttrReleaseThreshold, &cached);
    error = error ? error : cudaStreamCreateWithFlags(&device->allocator, cudaStreamNonBlocking);
    error = error ? error : open_contexts(device);
    void *first = NULL; // the cache takes milliseconds to set itself up
    error = error ? error : pool_allocate(device, 1, &first);
    pool_free(device, first);
    return error;
}

cudaError_t pool_open(int ordinal, int contexts, pool_device **opened) {
    pool_device *device = calloc(1, sizeof *device + 2 * (size_t)contexts * sizeof(pool_context));
    if (!device)
        return cudaErrorMemoryAllocation;
    device->status = (pool_status){.ordinal = ordinal, .contexts = contexts};
    lender_init(&device->lending);
    cudaError_t error = device_open(device);
    if (error)
        pool_close(device);
    else
        *opened = device;
    return error;
}

void pool_close(pool_device *device) {
    if (cudaSetDevice(device->status.ordinal) == cudaSuccess) {
        cudaDeviceSynchronize();
        for (int i = 0; i < 2 * device->status.contexts; i++)
            context_close(&device->contexts[i]);
        partition_close(&device->for_long_work);
        if (device->allocator)
            cudaStreamDestroy(device->allocator);
    }
    cudaGetLastError();
    lender_destroy(&device->lending);
    free(device);
}

pool_status pool_describe(pool_device *device) {
    pool_status status = device->status;
    const int lent = device->lending.lent;
    status.busy_contexts = lent < status.contexts ? lent : status.contexts;
    status.fault = (cudaError_t)device->fault;
    return status;
}

bool pool_is_healthy(const pool_device *device) {
    return device->fault == cudaSuccess;
}

void pool_mark_thread_urgent(void) {
    is_urgent = true;
}

static pool_context *acquire(pool_device *device, pool_lane lane) {
    pool_context *context = lender_take(&device->lending, lane);
    cudaSetDevice(device->status.ordinal); // a failure shows in the context's first call
    return context;
}

pool_context *pool_acquire(pool_device *device) {
    return acquire(device, is_urgent ? POOL_URGENT : POOL_PIECES);
}

pool_context *pool_acquire_for_long(pool_device *device) {
    return acquire(device, POOL_LONG);
}

// An error is sticky if the next call fails too. Any other is cleared, so that the next launch is not blamed.
static cudaError_t settle(pool_device *device, cudaStream_t stream, cudaError_t outcome) {
    if (outcome != cudaSuccess) {
        cudaGetLastError();
        cudaError_t lasting = cudaStreamSynchronize(stream);
        if (lasting != cudaSuccess)
            device->fault = (int)lasting;
    }
    return outcome;
}

cudaError_t pool_release(pool_device *device, pool_context *context, cudaError_t outcome) {
    settle(device, context->stream, outcome);
    lender_return(&device->lending, context);
    return outcome;
}

cudaError_t pool_allocate(pool_device *device, size_t bytes, void **memory) {
    device->was_used = true;
    cudaError_t error = cudaSetDevice(device->status.ordinal);
    error = error ? error : cudaMallocAsync(memory, bytes, device->allocator);
    return settle(device, device->allocator, error ? error : cudaStreamSynchronize(device->allocator));
}

void pool_free(pool_device *device, void *memory) {
    if (!memory)
        return;
    device->was_used = true;
    cudaError_t error = cudaSetDevice(device->status.ordinal);
    error = error ? error : cudaFreeAsync(memory, device->allocator);
    // The cache hands its excess back to the card only when a stream is waited for.
    settle(device, device->allocator, error ? error : cudaStreamSynchronize(device->allocator));
}

void pool_tidy(pool_device *device) {
    if (atomic_exchange(&device->was_used, false))
        return;
    cudaError_t error = cudaSetDevice(device->status.ordinal);
    error = error ? error : cudaStreamSynchronize(device->allocator);
    settle(device, device->allocator, error ? error : cudaMemPoolTrimTo(device->cache, CACHED_BYTES_WHEN_IDLE));
}

void *pool_pin(size_t bytes) {
    if (cudaHostAlloc((void **)&pinned, bytes, cudaHostAllocPortable | cudaHostAllocMapped) != cudaSuccess) {
        cudaGetLastError();
        return pinned = NULL;
    }
    pinned_bytes = bytes;
    cudaGetDevice(&pinned_through);
    return pinned;
}

void pool_unpin(void) {
    if (pinned && cudaSetDevice(pinned_through) == cudaSuccess)
        cudaFreeHost(pinned);
    pinned = NULL;
    pinned_bytes = 0;
}

bool pool_is_pinned(const void *memory) {
    return (uintptr_t)memory - (uintptr_t)pinned < pinned_bytes;
}
