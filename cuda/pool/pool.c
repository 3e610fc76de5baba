#include "pool/pool.h"

#include <pthread.h>
#include <stdatomic.h>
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
    pthread_mutex_t lock;
    pthread_cond_t returned;
    pool_context *idle;
    pool_context *express; // for urgent threads alone; NULL if there is only one context
    bool is_express_idle;
    unsigned urgent_waiters;
    uint64_t next_ticket, turn;
    pool_context contexts[];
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

static cudaError_t context_open(pool_context *context, bool is_express) {
    int lowest = 0, highest = 0;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    error = error ? error
                  : cudaStreamCreateWithPriority(&context->stream, cudaStreamNonBlocking,
                                                 is_express ? highest : lowest);
    error = error ? error : cudaEventCreate(&context->started);
    error = error ? error : cudaEventCreate(&context->computed);
    error = error ? error : cudaMallocHost((void **)&context->staging, POOL_STAGING_BYTES);
    error = error ? error : cudaMallocHost((void **)&context->report, sizeof *context->report);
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

static void put_back(pool_device *device, pool_context *context) {
    if (context == device->express) {
        device->is_express_idle = true;
    } else {
        context->next = device->idle;
        device->idle = context;
    }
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
    device->express = status->contexts > 1 ? device->contexts : NULL;
    for (int i = 0; i < status->contexts && !error; i++) {
        error = context_open(&device->contexts[i], &device->contexts[i] == device->express);
        put_back(device, &device->contexts[i]);
    }
    void *first = NULL; // the cache takes milliseconds to set itself up
    error = error ? error : pool_allocate(device, 1, &first);
    pool_free(device, first);
    return error;
}

cudaError_t pool_open(int ordinal, int contexts, pool_device **opened) {
    pool_device *device = calloc(1, sizeof *device + (size_t)contexts * sizeof(pool_context));
    if (!device)
        return cudaErrorMemoryAllocation;
    device->status = (pool_status){.ordinal = ordinal, .contexts = contexts};
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->returned, NULL);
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
        for (int i = 0; i < device->status.contexts; i++)
            context_close(&device->contexts[i]);
        if (device->allocator)
            cudaStreamDestroy(device->allocator);
    }
    cudaGetLastError();
    pthread_cond_destroy(&device->returned);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

pool_status pool_describe(pool_device *device) {
    pthread_mutex_lock(&device->lock);
    pool_status status = device->status;
    pthread_mutex_unlock(&device->lock);
    status.fault = (cudaError_t)device->fault;
    return status;
}

bool pool_is_healthy(const pool_device *device) {
    return device->fault == cudaSuccess;
}

void pool_mark_thread_urgent(void) {
    is_urgent = true;
}

// Called with the lock.
static void wait_urgently(pool_device *device) {
    device->urgent_waiters++;
    while (!device->is_express_idle && !device->idle)
        pthread_cond_wait(&device->returned, &device->lock);
    device->urgent_waiters--;
}

// First come, first served, or a long job would take back each context that it returns. Called with the lock.
static void wait_in_line(pool_device *device) {
    uint64_t ticket = device->next_ticket++;
    while (ticket != device->turn || !device->idle || device->urgent_waiters > 0)
        pthread_cond_wait(&device->returned, &device->lock);
    device->turn++;
}

pool_context *pool_acquire(pool_device *device) {
    pthread_mutex_lock(&device->lock);
    (is_urgent ? wait_urgently : wait_in_line)(device);
    pool_context *context = is_urgent && device->is_express_idle ? device->express : device->idle;
    if (context == device->express)
        device->is_express_idle = false;
    else
        device->idle = context->next;
    if (device->idle) // for the next in line
        pthread_cond_broadcast(&device->returned);
    device->status.busy_contexts++;
    pthread_mutex_unlock(&device->lock);
    cudaSetDevice(device->status.ordinal); // a failure shows in the context's first call
    return context;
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
    pthread_mutex_lock(&device->lock);
    put_back(device, context);
    device->status.busy_contexts--;
    pthread_mutex_unlock(&device->lock);
    pthread_cond_broadcast(&device->returned);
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
