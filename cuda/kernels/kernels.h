// The kernels, as C functions. Each runs on a borrowed context and, unless it says otherwise, waits for its
// work.
#ifndef GRIDLENS_KERNELS_KERNELS_H
#define GRIDLENS_KERNELS_KERNELS_H

#include "core/array_read.h"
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

#ifdef __cplusplus
}
#endif

#endif
