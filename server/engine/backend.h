// Where work runs: the CPU, or one GPU. Every operation is finished when it returns, and any thread may call
// it.
#ifndef GRIDLENS_ENGINE_BACKEND_H
#define GRIDLENS_ENGINE_BACKEND_H

#include "base/budget.h"
#include "core/array_read.h"
#include "core/compare.h"
#include "core/gather.h"
#include "core/probe.h"
#include "core/text_job.h"

typedef struct backend backend;

// Text is always in host memory. Values are in the backend's own.
typedef struct {
    const char *name;
    // Gives memory for `bytes` that starts with the first `kept` of the old, which is freed unless this fails.
    bool (*resize)(backend *self, void **memory, size_t kept, size_t bytes, problem *fault);
    void (*release)(backend *self, void *memory);
    // Between the backend's memory and the host's, either way.
    bool (*copy)(backend *self, void *to, const void *from, size_t bytes, problem *fault);
    bool (*read_array)(backend *self, const array_segment *items, unsigned *flags, problem *fault);
    // Gives the first place in storage whose double is too large for a float, or UINT64_MAX.
    bool (*find_overflow)(backend *self, const matrix *values, uint64_t *place, problem *fault);
    bool (*write_text)(backend *self, const text_job *job, text_piece *piece, problem *fault);
    // Gives the first slot whose index is outside the values, or UINT64_MAX. Only then may the job be gathered.
    bool (*find_outside)(backend *self, const gather_job *job, uint64_t *place, problem *fault);
    bool (*gather)(backend *self, const gather_job *job, gather_piece *piece, problem *fault);
    // These measure a GPU, so the CPU has neither.
    bool (*probe)(backend *self, const probe_job *job, double *compute_ms, problem *fault);
    bool (*compare)(backend *self, const compare_job *job, compare_way way, compare_result *result,
                    problem *fault);
} backend_operations;

struct backend {
    const backend_operations *run;
    char device_name[256];
    struct pool_device *device; // NULL for the CPU
    budget *memory;
    size_t piece_bytes;    // of text, at most SLAB_BYTES
    uint64_t piece_values; // behind one piece of norms
    size_t window;         // pieces of one request under way at once
    atomic_uint requests;
};

extern const backend_operations cpu_operations, gpu_operations;

// Gives back a context that was borrowed from a GPU's pool, with the cudaError_t of its work.
struct pool_context;
bool gpu_give_back(backend *self, struct pool_context *context, int outcome, problem *fault);

#endif
