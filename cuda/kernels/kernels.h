// The kernels, as C functions. Each runs on a borrowed context and, unless it says otherwise, waits for its
// work.
#ifndef GRIDLENS_KERNELS_KERNELS_H
#define GRIDLENS_KERNELS_KERNELS_H

#include "core/array_read.h"
#include "core/compare.h"
#include "core/gather.h"
#include "core/probe.h"
#include "core/text_job.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "pool/pool.h"

// Whether this build holds code that the current device can run.
cudaError_t kernels_check_device(void);

// The text is pinned, aligned to 16 bytes and at most POOL_PIECE_BYTES long. The values are on the device.
cudaError_t kernels_read_array(pool_context *context, const array_segment *segment, unsigned *flags);

// The piece's text is pinned and at most POOL_PIECE_BYTES long. The job's data is on the device.
cudaError_t kernels_write_text(pool_context *context, const text_job *job, text_piece *piece);

// Gives the first place in storage whose double is too large for a float, or UINT64_MAX.
cudaError_t kernels_find_overflow(pool_context *context, const matrix *values, uint64_t *place);

// Queues the norms of `count` rows from row `first`, and does not wait. `norms` is on the device.
cudaError_t kernels_queue_norms(cudaStream_t stream, const norm_job *job, uint64_t first, uint64_t count,
                                void *norms);

// Describes the kernel that takes the 2-norms of plain 3-vectors.
cudaError_t kernels_describe_norm3(bool single, struct cudaFuncAttributes *attributes);

// Gives the first slot whose index is outside the values, or UINT64_MAX. The job's arrays are on the device.
cudaError_t kernels_find_outside(pool_context *context, const gather_job *job, uint64_t *place);

// Only for a job in which kernels_find_outside has found nothing.
cudaError_t kernels_gather(pool_context *context, const gather_job *job, gather_piece *piece);

cudaError_t kernels_probe(pool_context *context, const probe_job *job, double *compute_ms);

// Fills the job's memory, checks one way on it, and times that way if it is right.
cudaError_t kernels_compare(pool_context *context, const compare_job *job, compare_way way,
                            compare_result *result);

#ifdef __cplusplus
}
#endif

#endif
