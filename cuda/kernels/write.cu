// Turns results into text: each thread writes one, each block packs a tile, and the tiles go to the host end to
// end.
#include "kernels/run.cuh"

#include <algorithm>
#include <cub/block/block_scan.cuh>

namespace {

constexpr int THREADS = 256;
constexpr uint32_t SLOTS_BYTES = 40 << 10;

struct Tiling {
    uint32_t results;    // in the piece
    uint32_t per_tile;   // at most THREADS
    uint32_t slot_bytes; // of shared memory, for one result
    uint32_t tile_bytes; // between tiles in the scratch text
};

struct TableWriter {
    table_job job;
    text_format format;
    uint64_t first;
    __device__ char *operator()(uint32_t result, char *out) const {
        return table_write(&job, format, first + result, 1, out);
    }
};

struct LocateWriter {
    locate_job job;
    text_format format;
    uint64_t first;
    __device__ char *operator()(uint32_t result, char *out) const {
        return locate_write(&job, format, first + result, 1, out);
    }
};

struct ListedWriter {
    listed_job job;
    text_format format;
    uint64_t first;
    __device__ char *operator()(uint32_t result, char *out) const {
        return listed_write(&job, format, first + result, 1, out);
    }
};

struct NormWriter {
    const void *norms;
    bool single;
    text_format format;
    __device__ char *operator()(uint32_t result, char *out) const {
        return norm_write(norms, single, format, result, 1, out);
    }
};

struct StoredWriter {
    stored_job job;
    text_format format;
    uint64_t first;
    __device__ char *operator()(uint32_t result, char *out) const {
        return stored_write(job, format, first + result, 1, out);
    }
};

template <class Writer>
__global__ void write_tiles(const __grid_constant__ Writer writer, Tiling tiling, char *text,
                            uint32_t *lengths) {
    using Scan = cub::BlockScan<uint32_t, THREADS>;
    __shared__ Scan::TempStorage storage;
    extern __shared__ char slots[];
    uint32_t result = blockIdx.x * tiling.per_tile + threadIdx.x, length = 0, offset, total;
    char *slot = slots + threadIdx.x * tiling.slot_bytes;
    if (threadIdx.x < tiling.per_tile && result < tiling.results)
        length = uint32_t(writer(result, slot) - slot);
    Scan(storage).ExclusiveSum(length, offset, total);
    char *out = text + blockIdx.x * tiling.tile_bytes + offset;
    for (uint32_t i = 0; i < length; i++)
        out[i] = slot[i];
    if (threadIdx.x == 0)
        lengths[blockIdx.x] = total;
}

// Writes straight to the host, so that one wait brings both the text and its length. The bus is fast only for
// whole, aligned words.
__global__ void send_tiles(const char *text, uint32_t tile_bytes, const uint32_t *lengths, char *host_text,
                           pool_report *report) {
    uint32_t before = tiles_sum_before<THREADS>(lengths);
    int length = int(lengths[blockIdx.x]);
    const char *from = text + blockIdx.x * tile_bytes;
    char *to = host_text + before;
    int head = min(length, int(-reinterpret_cast<uintptr_t>(to) % sizeof(uint4)));
    int tail = head + (length - head) / int(sizeof(uint4)) * int(sizeof(uint4));
    for (int at = head + threadIdx.x * sizeof(uint4); at < tail; at += THREADS * sizeof(uint4)) {
        uint4 word;
        memcpy(&word, from + at, sizeof word);
        *reinterpret_cast<uint4 *>(to + at) = word;
    }
    if (int(threadIdx.x) < head)
        to[threadIdx.x] = from[threadIdx.x];
    if (tail + int(threadIdx.x) < length)
        to[tail + threadIdx.x] = from[tail + threadIdx.x];
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0)
        report->number = before + length;
}

// Records `computed` between the two kernels if `computes`: the writer itself then works out the results.
template <class Writer>
cudaError_t queue_text(pool_context *context, const Writer &writer, uint32_t longest, bool computes,
                       const text_piece *piece) {
    Tiling tiling;
    tiling.results = piece->count;
    tiling.slot_bytes = (longest + DECIMAL_WRITE_AHEAD + 7) / 8 * 8 + 4; // an odd number of banks apart
    tiling.per_tile = std::min<uint32_t>(THREADS, SLOTS_BYTES / tiling.slot_bytes);
    tiling.tile_bytes = tiling.per_tile * longest;
    unsigned tiles = tiles_covering(piece->count, tiling.per_tile);
    write_tiles<<<tiles, THREADS, tiling.per_tile * tiling.slot_bytes, context->stream>>>(
        writer, tiling, context->text, context->counts);
    cudaError_t error = computes ? cudaEventRecord(context->computed, context->stream) : cudaSuccess;
    send_tiles<<<tiles, THREADS, 0, context->stream>>>(context->text, tiling.tile_bytes, context->counts,
                                                       piece->out, context->report);
    return error ? error : cudaGetLastError();
}

cudaError_t queue_norm_text(pool_context *context, const text_job *job, uint32_t longest,
                            const text_piece *piece) {
    cudaError_t error =
        kernels_queue_norms(context->stream, &job->norm, piece->first, piece->count, context->results);
    error = error ? error : cudaEventRecord(context->computed, context->stream);
    if (error)
        return error;
    if (job->format != TEXT_BINARY)
        return queue_text(context, NormWriter{context->results, job->norm.kind.single, job->format}, longest,
                          false, piece);
    context->report->number = uint64_t(piece->count) * longest;
    return cudaMemcpyAsync(piece->out, context->results, context->report->number, cudaMemcpyDeviceToHost,
                           context->stream);
}

cudaError_t queue_piece(pool_context *context, const text_job *job, const text_piece *piece) {
    uint32_t longest = text_job_longest(job);
    if (job->kind == JOB_TABLE)
        return queue_text(context, TableWriter{job->table, job->format, piece->first}, longest, true, piece);
    if (job->kind == JOB_LISTED)
        return queue_text(context, ListedWriter{job->listed, job->format, piece->first}, longest, true, piece);
    if (job->kind == JOB_LOCATE)
        return queue_text(context, LocateWriter{job->locate, job->format, piece->first}, longest, true, piece);
    if (job->kind == JOB_NORM)
        return queue_norm_text(context, job, longest, piece);
    cudaError_t error = cudaEventRecord(context->computed, context->stream);
    return error ? error
                 : queue_text(context, StoredWriter{job->stored, job->format, piece->first}, longest, false,
                              piece);
}

} // namespace

cudaError_t kernels_write_text(pool_context *context, const text_job *job, text_piece *piece) {
    cudaError_t error = cudaEventRecord(context->started, context->stream);
    error = error ? error : queue_piece(context, job, piece);
    error = error ? error : run_wait_for_time(context, &piece->compute_ms);
    piece->length = context->report->number;
    return error;
}
