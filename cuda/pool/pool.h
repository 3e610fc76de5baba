// The GPUs and their contexts. Open and close them while no other thread uses them; the rest is for any thread.
#ifndef GRIDLENS_POOL_POOL_H
#define GRIDLENS_POOL_POOL_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most text that one borrowing of a context reads or writes, and the sizes of buffer that this needs.
enum {
    POOL_PIECE_BYTES = 1 << 20,
    POOL_STAGING_BYTES = POOL_PIECE_BYTES + 4096,
    POOL_SCRATCH_BYTES = POOL_PIECE_BYTES + 65536,
};

// What a kernel tells the host.
typedef struct {
    uint32_t faulty, doubtful;
    uint64_t number;
} pool_report;

// Which work a context is kept for. One for long work has only its stream and its report.
typedef enum { POOL_PIECES, POOL_URGENT, POOL_LONG, POOL_LANES } pool_lane;

// A stream and all that one piece of work needs, so that nothing is pinned or allocated for it.
typedef struct pool_context {
    cudaStream_t stream;
    cudaEvent_t started, computed;
    char *staging;       // pinned
    pool_report *report; // pinned
    char *text;          // on the device: POOL_SCRATCH_BYTES each
    void *results;
    uint32_t *counts;
    pool_lane lane;
    struct pool_context *next;
} pool_context;

typedef struct pool_device pool_device;

typedef struct {
    int ordinal;
    char name[256];
    int major, minor, multiprocessors;
    int long_multiprocessors;         // that a long kernel may fill
    size_t memory_bytes, cache_bytes; // the cache is L2
    int contexts, busy_contexts;      // those for long work count only as busy, up to `contexts`
    cudaError_t fault;                // a sticky error, after which this process cannot use the device
} pool_status;

// Counts the visible GPUs. With none, `why` says what CUDA answered.
int pool_count_devices(cudaError_t *why);

cudaError_t pool_open(int ordinal, int contexts, pool_device **opened);
void pool_close(pool_device *device);
pool_status pool_describe(pool_device *device);
bool pool_is_healthy(const pool_device *device);

// Lets this thread pass the others that wait for a context, and use one that is kept for such threads, whose
// kernels go first.
void pool_mark_thread_urgent(void);

// Waits for a context and makes its device the thread's current one.
pool_context *pool_acquire(pool_device *device);

// The same, for a kernel that runs for milliseconds. Such kernels wait only for each other, and leave some
// multiprocessors free.
pool_context *pool_acquire_for_long(pool_device *device);

// Gives back a context whose stream is idle, with the outcome of its work. Returns that outcome.
cudaError_t pool_release(pool_device *device, pool_context *context, cudaError_t outcome);

// Device memory from a cache, usable on any stream at once. Free it only when no stream is using it.
cudaError_t pool_allocate(pool_device *device, size_t bytes, void **memory);
void pool_free(pool_device *device, void *memory);

// Call it every second or so. If the cache has not been used since the last call, most of it goes back to the
// card, and a fault that no request has met yet is noticed.
void pool_tidy(pool_device *device);

// Pins the process's one region of host memory that kernels on every device can read and write. Gives NULL if
// that fails. It lasts until pool_unpin.
void *pool_pin(size_t bytes);
void pool_unpin(void);
bool pool_is_pinned(const void *memory);

#endif
