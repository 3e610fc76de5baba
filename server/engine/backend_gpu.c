// The GPU backend: each operation borrows a context, runs kernels on it and gives it back.
#include "base/log.h"
#include "base/slab.h"
#include "engine/backend.h"
#include "kernels/kernels.h"

_Static_assert((size_t)SLAB_BYTES <= POOL_PIECE_BYTES, "a context holds a whole slab");

static bool succeeded(const backend *self, cudaError_t error, problem *fault) {
    if (error == cudaSuccess)
        return true;
    if (error != cudaErrorMemoryAllocation)
        log_line("%s failed: %s", self->device_name, cudaGetErrorString(error));
    return problem_set(fault, PROBLEM_UNAVAILABLE, "The GPU answered \"%s\". Try again, or use backend cpu.",
                       cudaGetErrorString(error));
}

static bool give_back(backend *self, pool_context *context, cudaError_t outcome, problem *fault) {
    return succeeded(self, pool_release(self->device, context, outcome), fault);
}

bool gpu_give_back(backend *self, pool_context *context, int outcome, problem *fault) {
    return give_back(self, context, (cudaError_t)outcome, fault);
}

static bool gpu_copy(backend *self, void *to, const void *from, size_t bytes, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context->stream);
    return give_back(self, context, error ? error : cudaStreamSynchronize(context->stream), fault);
}

static void gpu_release(backend *self, void *memory) {
    pool_free(self->device, memory);
}

static bool gpu_resize(backend *self, void **memory, size_t kept, size_t bytes, problem *fault) {
    void *resized = NULL;
    if (!succeeded(self, pool_allocate(self->device, bytes, &resized), fault))
        return false;
    bool ok = kept == 0 || gpu_copy(self, resized, *memory, kept, fault);
    gpu_release(self, ok ? *memory : resized);
    if (ok)
        *memory = resized;
    return ok;
}

// Slabs come from the heap once slow clients hold all the pinned ones. Their text goes through the context's
// own staging buffer.
static bool gpu_read_array(backend *self, const array_segment *items, unsigned *flags, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    array_segment pinned = *items;
    if (!pool_is_pinned(items->text))
        pinned.text = memcpy(context->staging, items->text, items->length + DECIMAL_READ_AHEAD);
    return give_back(self, context, kernels_read_array(context, &pinned, flags), fault);
}

static bool gpu_write_text(backend *self, const text_job *job, text_piece *piece, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    char *out = piece->out;
    piece->out = pool_is_pinned(out) ? out : context->staging;
    cudaError_t error = kernels_write_text(context, job, piece);
    if (!error && piece->out != out)
        memcpy(out, piece->out, piece->length);
    piece->out = out;
    return give_back(self, context, error, fault);
}

static bool gpu_find_overflow(backend *self, const matrix *values, uint64_t *place, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    return give_back(self, context, kernels_find_overflow(context, values, place), fault);
}

static bool gpu_find_outside(backend *self, const gather_job *job, uint64_t *place, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    return give_back(self, context, kernels_find_outside(context, job, place), fault);
}

static bool gpu_gather(backend *self, const gather_job *job, gather_piece *piece, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    return give_back(self, context, kernels_gather(context, job, piece), fault);
}

static bool gpu_probe(backend *self, const probe_job *job, double *compute_ms, problem *fault) {
    pool_context *context = pool_acquire(self->device);
    return give_back(self, context, kernels_probe(context, job, compute_ms), fault);
}

static bool gpu_compare(backend *self, const compare_job *job, compare_way way, compare_result *result,
                        problem *fault) {
    pool_context *context = pool_acquire(self->device);
    return give_back(self, context, kernels_compare(context, job, way, result), fault);
}

const backend_operations gpu_operations = {
    .name = "gpu",
    .resize = gpu_resize,
    .release = gpu_release,
    .copy = gpu_copy,
    .read_array = gpu_read_array,
    .find_overflow = gpu_find_overflow,
    .write_text = gpu_write_text,
    .find_outside = gpu_find_outside,
    .gather = gpu_gather,
    .probe = gpu_probe,
    .compare = gpu_compare,
};
