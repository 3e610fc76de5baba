// Turns a segment of JSON into values: fetch and count the commas, then give each item a thread.
#include "kernels/kernels.h"
#include "kernels/tiles.cuh"

#include <cub/block/block_scan.cuh>
#include <unistd.h>

namespace {

constexpr int THREADS = 256;
constexpr int WORD_BYTES = sizeof(uint4);
constexpr int TILE_BYTES = THREADS * WORD_BYTES;

// A bit for each comma in a word of text, of which `valid` bytes count.
__device__ uint32_t comma_bits(uint4 word, int64_t valid) {
    const uint32_t parts[] = {word.x, word.y, word.z, word.w};
    uint32_t bits = 0;
    for (int i = 0; i < WORD_BYTES; i++)
        bits |= uint32_t(i < valid && char(parts[i / 4] >> (i % 4 * 8)) == ',') << i;
    return bits;
}

// Reads the host's text in place, which saves a separate copy and its latency.
__global__ void fetch_and_count(const uint4 *host_text, int64_t length, uint4 *text, uint32_t *counts) {
    using Reduce = cub::BlockReduce<uint32_t, THREADS>;
    __shared__ Reduce::TempStorage storage;
    unsigned at = blockIdx.x * THREADS + threadIdx.x;
    int64_t valid = length - int64_t(at) * WORD_BYTES;
    uint4 word = valid > 0 ? host_text[at] : uint4{};
    text[at] = word;
    uint32_t commas = Reduce(storage).Sum(__popc(comma_bits(word, valid)));
    if (threadIdx.x == 0)
        counts[blockIdx.x] = commas;
}

// A tile reads the items that follow its commas, and the first tile the first item too.
__global__ void convert(array_segment segment, const uint32_t *counts, pool_report *report) {
    using Scan = cub::BlockScan<uint32_t, THREADS>;
    __shared__ Scan::TempStorage storage;
    __shared__ uint16_t starts[TILE_BYTES + 1];
    uint32_t items_before = tiles_sum_before<THREADS>(counts);

    unsigned at = blockIdx.x * THREADS + threadIdx.x;
    uint32_t commas = comma_bits(reinterpret_cast<const uint4 *>(segment.text)[at],
                                 int64_t(segment.length) - int64_t(at) * WORD_BYTES);
    uint32_t rank, total;
    Scan(storage).ExclusiveSum(__popc(commas), rank, total);
    if (threadIdx.x == 0)
        starts[0] = 0;
    for (; commas; commas &= commas - 1)
        starts[++rank] = uint16_t(threadIdx.x * WORD_BYTES + __ffs(commas));
    __syncthreads();

    uint32_t step = uint32_t(array_items_in_step(&segment));
    unsigned flags = 0;
    for (uint32_t i = threadIdx.x + (blockIdx.x > 0); i <= total; i += THREADS) {
        uint32_t item = items_before + i;
        if (item < segment.count && item % step == 0)
            flags |= array_read(&segment, blockIdx.x * TILE_BYTES + starts[i], item, step);
    }
    if (__syncthreads_or(flags & ARRAY_FAULTY) && threadIdx.x == 0)
        report->faulty = 1;
    if (__syncthreads_or(flags & ARRAY_DOUBTFUL) && threadIdx.x == 0)
        report->doubtful = 1;
}

} // namespace

cudaError_t kernels_check_device(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, convert);
}

cudaError_t kernels_read_array(pool_context *context, const array_segment *segment, unsigned *flags) {
    unsigned tiles = tiles_covering(segment->length + DECIMAL_READ_AHEAD, TILE_BYTES);
    array_segment on_device = *segment;
    on_device.text = context->text;
    *context->report = {};
    fetch_and_count<<<tiles, THREADS, 0, context->stream>>>(
        reinterpret_cast<const uint4 *>(segment->text), int64_t(segment->length),
        reinterpret_cast<uint4 *>(context->text), context->counts);
    convert<<<tiles, THREADS, 0, context->stream>>>(on_device, context->counts, context->report);
    cudaError_t error = cudaGetLastError();
    // CUDA waits by spinning, which takes a core from the sockets. A full piece is busy for longer than this
    // nap.
    if (segment->length > POOL_PIECE_BYTES - POOL_PIECE_BYTES / 16)
        usleep(20);
    error = error ? error : cudaStreamSynchronize(context->stream);
    *flags = (context->report->faulty ? ARRAY_FAULTY : 0) | (context->report->doubtful ? ARRAY_DOUBTFUL : 0);
    return error;
}
