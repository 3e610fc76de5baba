// Norms of rows, in the order of additions that core/norm.h fixes.
#include "kernels/run.cuh"

#include <algorithm>
#include <cuda_pipeline.h>
#include <type_traits>

namespace {

constexpr int THREADS = 128;
constexpr unsigned WHOLE_WARP = 0xFFFFFFFF;
constexpr uint32_t TILE_BYTES = 12 << 10;
// Blocks of norm_groups on one multiprocessor. Ten leave each thread the registers for a whole batch of loads,
// but sm_75 has room for only eight.
#if __CUDA_ARCH__ == 750
constexpr int GROUP_BLOCKS = 8;
#else
constexpr int GROUP_BLOCKS = 10;
#endif
constexpr uint64_t LONGEST_TILED_ROW = NORM_MOST_LANES * NORM_LANE_VALUES;

template <class T, norm_order order>
__device__ constexpr norm_kind kind_of() {
    return {order, std::is_same_v<T, float>};
}

// Loads all its values before it adds any, which keeps enough reads in flight to fill the memory bus.
template <class T, norm_order order, int batch, class Load>
__device__ __forceinline__ norm_sum add_batch(norm_sum sum, Load load, uint32_t at, uint32_t lanes) {
    decltype(load(0)) values[batch];
#pragma unroll
    for (int i = 0; i < batch; i++)
        values[i] = load(at + i * lanes);
#pragma unroll
    for (int i = 0; i < batch; i++)
        sum = norm_add(kind_of<T, order>(), sum, values[i]);
    return sum;
}

template <class T, norm_order order, int batch, class Load>
__device__ __forceinline__ norm_sum sum_leaf(Load load, uint32_t length, uint32_t lanes) {
    constexpr norm_kind kind = kind_of<T, order>();
    norm_sum sum = {0, 0};
    uint32_t at = threadIdx.x & (lanes - 1);
    if constexpr (batch > 1)
        for (; at + (batch - 1) * lanes < length; at += batch * lanes)
            sum = add_batch<T, order, batch>(sum, load, at, lanes);
    if constexpr (batch > 4) {
        if (at < length) // adding zeros changes nothing
            sum = add_batch<T, order, batch>(
                sum, [=](uint32_t i) { return i < length ? load(i) : 0; }, at, lanes);
    } else {
#pragma unroll 1
        for (; at < length; at += lanes)
            sum = norm_add(kind, sum, load(at));
    }
    for (uint32_t step = lanes / 2; step > 0; step /= 2) {
        norm_sum other = {__shfl_xor_sync(WHOLE_WARP, sum.high, step), 0};
        if (norm_is_compensated(kind))
            other.low = __shfl_xor_sync(WHOLE_WARP, sum.low, step);
        sum = norm_merge(kind, sum, other);
    }
    return sum;
}

// Every thread of a warp calls this. Each group of `lanes` threads has one leaf, and all of them get its sum.
template <class T, norm_order order, int batch, class Load>
__device__ __forceinline__ norm_part reduce_leaf(Load load, uint32_t length, uint32_t lanes) {
    constexpr norm_kind kind = kind_of<T, order>();
    norm_part part = {sum_leaf<T, order, batch>(load, length, lanes), 0};
    if (norm_is_compensated(kind)) {
        part.range = norm_range(kind, part.sum);
        double scale = norm_scale(part.range);
        if (__any_sync(WHOLE_WARP, part.range != 0))
            part.sum = sum_leaf<T, order, batch>([=](uint32_t at) { return load(at) * scale; }, length, lanes);
    }
    return part;
}

// Short plain rows. A block copies a run of them to shared memory in whole words, so that global memory sees
// the same perfect pattern whatever the row length. `lanes` is a template argument so that offsets are
// constants.
template <class T, norm_order order, uint32_t lanes>
__global__ void __launch_bounds__(THREADS)
    norm_tiles(const T *values, uint64_t rows, uint32_t columns, uint32_t tile_rows, T *norms) {
    extern __shared__ uint4 words[];
    uint64_t first = uint64_t(blockIdx.x) * tile_rows;
    uint32_t count = uint32_t(min(uint64_t(tile_rows), rows - first));
    const char *start = reinterpret_cast<const char *>(values + first * columns);
    uint32_t skew = reinterpret_cast<uintptr_t>(start) % sizeof(uint4);
    const uint4 *source = reinterpret_cast<const uint4 *>(start - skew);
    uint32_t word_count = (skew + count * columns * sizeof(T) + sizeof(uint4) - 1) / sizeof(uint4);
    for (uint32_t i = threadIdx.x; i < word_count; i += THREADS)
        __pipeline_memcpy_async(words + i, source + i, sizeof(uint4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    const T *tile = reinterpret_cast<const T *>(reinterpret_cast<const char *>(words) + skew);
    for (uint32_t base = 0; base < count; base += THREADS / lanes) {
        uint32_t row = base + threadIdx.x / lanes;
        const T *own = tile + min(row, count - 1) * columns;
        norm_part part = reduce_leaf<T, order, 4>([=](uint32_t at) { return own[at]; }, columns, lanes);
        if (row < count && threadIdx.x % lanes == 0)
            norm_finish(kind_of<T, order>(), part, norms, first + row);
    }
}

// Long plain rows, and rows of any length that are stored another way. Each group of lanes reads one leaf
// straight from global memory. A row of one leaf is finished here; longer ones leave parts for norm_combine.
template <class T, norm_order order, bool plain>
__global__ void __launch_bounds__(THREADS, GROUP_BLOCKS)
    norm_groups(const __grid_constant__ matrix values, uint64_t first, uint64_t rows, norm_part *parts,
                T *norms) {
    constexpr norm_kind kind = kind_of<T, order>();
    const uint32_t lanes = plain ? NORM_MOST_LANES : norm_lanes(values.columns);
    uint64_t leaves = norm_leaves(values.columns);
    uint64_t group = (uint64_t(blockIdx.x) * THREADS + threadIdx.x) / lanes;
    bool busy = group < rows * leaves;
    uint64_t row = first + group / leaves, leaf = group % leaves;
    uint32_t length = busy ? norm_leaf_length(values.columns, leaf) : 0;
    norm_part part;
    if constexpr (plain) {
        const T *own = static_cast<const T *>(values.data) + row * values.columns + leaf * NORM_LEAF;
        part =
            reduce_leaf<T, order, 64 / sizeof(T)>([=](uint32_t at) { return __ldg(own + at); }, length, lanes);
    } else {
        part = reduce_leaf<T, order, 1>(
            [&](uint32_t at) { return matrix_get(&values, row, leaf * NORM_LEAF + at, kind.single); }, length,
            lanes);
    }
    if (!busy || threadIdx.x % lanes != 0)
        return;
    if (leaves == 1)
        norm_finish(kind, part, norms, group);
    else
        parts[group] = part;
}

// Each row has `lanes` threads: NORM_LEAF_LANES, less those that would only hold empty parts.
template <class T, norm_order order>
__global__ void __launch_bounds__(NORM_LEAF_LANES)
    norm_combine(const norm_part *parts, uint64_t rows, uint64_t leaves, uint32_t lanes, T *norms) {
    constexpr norm_kind kind = kind_of<T, order>();
    constexpr int batch = 16;
    __shared__ norm_part shared[NORM_LEAF_LANES];
    uint64_t row = (uint64_t(blockIdx.x) * NORM_LEAF_LANES + threadIdx.x) / lanes;
    uint32_t lane = threadIdx.x % lanes;
    parts += min(row, rows - 1) * leaves;
    norm_part part = norm_part_empty();
    for (uint64_t leaf = lane; leaf < leaves; leaf += batch * NORM_LEAF_LANES) {
        norm_part loaded[batch];
#pragma unroll
        for (int i = 0; i < batch; i++)
            loaded[i] = parts[min(leaf + i * NORM_LEAF_LANES, leaves - 1)];
#pragma unroll
        for (int i = 0; i < batch; i++)
            if (leaf + i * NORM_LEAF_LANES < leaves)
                part = norm_part_merge(kind, part, loaded[i]);
    }
    for (unsigned step = lanes / 2; step > 0; step /= 2) {
        if (lane >= step && lane < 2 * step)
            shared[threadIdx.x] = part;
        __syncthreads();
        if (lane < step)
            part = norm_part_merge(kind, part, shared[threadIdx.x + step]);
    }
    if (lane == 0 && row < rows)
        norm_finish(kind, part, norms, row);
}

struct OverflowsFloat {
    matrix values;
    __device__ bool operator()(uint64_t at) const {
        return matrix_overflows_float(&values, at);
    }
};

template <class T, norm_order order, uint32_t lanes = 1>
cudaError_t queue_tiles(cudaStream_t stream, const T *values, uint64_t rows, uint32_t columns, T *norms) {
    if constexpr (lanes < NORM_MOST_LANES)
        if (norm_lanes(columns) > lanes)
            return queue_tiles<T, order, 2 * lanes>(stream, values, rows, columns, norms);
    uint32_t pass_rows = THREADS / lanes, pass_bytes = pass_rows * columns * sizeof(T);
    uint32_t passes = std::max(1U, TILE_BYTES / pass_bytes), tile_rows = passes * pass_rows;
    norm_tiles<T, order, lanes>
        <<<tiles_covering(rows, tile_rows), THREADS, passes * pass_bytes + sizeof(uint4), stream>>>(
            values, rows, columns, tile_rows, norms);
    return cudaGetLastError();
}

template <class T, norm_order order>
cudaError_t queue_norms(cudaStream_t stream, const matrix &values, uint64_t first, uint64_t rows, T *norms) {
    uint64_t columns = values.columns, leaves = norm_leaves(columns);
    bool plain = columns > 0 && matrix_is_plain(&values, std::is_same_v<T, float>);
    if (plain && columns <= LONGEST_TILED_ROW)
        return queue_tiles<T, order>(stream, static_cast<const T *>(values.data) + first * columns, rows,
                                     uint32_t(columns), norms);
    norm_part *parts = nullptr;
    if (leaves > 1)
        if (cudaError_t error = cudaMallocAsync(&parts, rows * leaves * sizeof *parts, stream))
            return error;
    auto kernel = plain ? norm_groups<T, order, true> : norm_groups<T, order, false>;
    kernel<<<tiles_covering(rows * leaves * norm_lanes(columns), THREADS), THREADS, 0, stream>>>(
        values, first, rows, parts, norms);
    if (leaves > 1) {
        uint32_t lanes = NORM_LEAF_LANES;
        while (lanes / 2 >= leaves)
            lanes /= 2;
        norm_combine<T, order><<<tiles_covering(rows * lanes, NORM_LEAF_LANES), NORM_LEAF_LANES, 0, stream>>>(
            parts, rows, leaves, lanes, norms);
        cudaFreeAsync(parts, stream);
    }
    return cudaGetLastError();
}

template <class T>
cudaError_t queue_typed(cudaStream_t stream, const norm_job *job, uint64_t first, uint64_t rows, void *norms) {
    auto queue = job->kind.order == NORM_TWO   ? queue_norms<T, NORM_TWO>
                 : job->kind.order == NORM_ONE ? queue_norms<T, NORM_ONE>
                                               : queue_norms<T, NORM_MAX>;
    return queue(stream, job->values, first, rows, static_cast<T *>(norms));
}

} // namespace

cudaError_t kernels_queue_norms(cudaStream_t stream, const norm_job *job, uint64_t first, uint64_t count,
                                void *norms) {
    return (job->kind.single ? queue_typed<float> : queue_typed<double>)(stream, job, first, count, norms);
}

cudaError_t kernels_describe_norm3(bool single, cudaFuncAttributes *attributes) {
    return single ? cudaFuncGetAttributes(attributes, norm_tiles<float, NORM_TWO, 1>)
                  : cudaFuncGetAttributes(attributes, norm_tiles<double, NORM_TWO, 1>);
}

cudaError_t kernels_find_overflow(pool_context *context, const matrix *values, uint64_t *place) {
    return run_search(context, OverflowsFloat{*values}, values->rows * values->columns, place);
}
