// Checks and times one way to load 3-vectors.
#include "kernels/loads.cuh"
#include "kernels/run.cuh"

#include <algorithm>
#include <cfloat>
#include <numeric>

namespace {

using loads::Arrays;
using loads::THREADS;

// The input's number at this place, between -1 and 1. It is scrambled, so that a wrong load shows.
template <class T>
__device__ T sample(uint64_t at) {
    at = (at + 1) * 0x9E3779B97F4A7C15ULL;
    return T(double(int64_t((at ^ at >> 29) * 0xBF58476D1CE4E5B9ULL)) * 0x1p-63);
}

template <class T>
__global__ void fill(T *numbers, uint64_t count) {
    if (loads::thread_number() < count)
        numbers[loads::thread_number()] = sample<T>(loads::thread_number());
}

// Judges one number of the output without reading the input. The output started as NaNs, which pass only
// where nothing should have been written.
template <class T>
struct IsWrong {
    Arrays<T> arrays;
    compare_way way;
    __device__ bool operator()(uint64_t at) const {
        double found = arrays.out[at];
        if (at >= (way == COMPARE_COPY ? COMPARE_OUTPUT_PLANES : 1) * arrays.count)
            return !isnan(found);
        if (way == COMPARE_COPY)
            return found != sample<T>(at);
        uint64_t x = way == COMPARE_SEPARATE ? at : 3 * at, step = way == COMPARE_SEPARATE ? arrays.plane : 1;
        double expected = norm3d(sample<T>(x), sample<T>(x + step), sample<T>(x + 2 * step));
        // Enough for the roundings of both.
        double tolerance = 8 * (std::is_same_v<T, float> ? FLT_EPSILON : DBL_EPSILON);
        return !(fabs(found - expected) <= tolerance * expected);
    }
};

template <class T>
struct Variant {
    void (*kernel)(Arrays<T>); // NULL for the two ways that are not in loads.cuh
    int vectors_per_thread;
};

template <class T>
Variant<T> variant_of(compare_way way) {
    switch (way) {
    case COMPARE_STRUCTS:
        return {loads::structs<T>, 1};
    case COMPARE_SEPARATE:
        return {loads::separate<T>, 1};
    case COMPARE_WIDE:
        return {loads::wide<T>, loads::IN_WORD<T>};
    case COMPARE_SEVERAL:
        return {loads::several<T>, loads::SEVERAL};
    case COMPARE_STAGED:
        return {loads::staged<T>, 1};
    case COMPARE_BLOCK_LOAD:
        return {loads::block_load<T>, 1};
    default:
        return {nullptr, 0};
    }
}

template <class T>
cudaError_t queue_way(cudaStream_t stream, const Arrays<T> &arrays, compare_way way) {
    if (way == COMPARE_COPY)
        return cudaMemcpyAsync(arrays.out, arrays.in, COMPARE_OUTPUT_PLANES * arrays.count * sizeof(T),
                               cudaMemcpyDeviceToDevice, stream);
    if (way == COMPARE_GRIDLENS) {
        norm_job job = {{arrays.in, {ELEMENT_FLOAT, sizeof(T), false}, MATRIX_BY_ROWS, arrays.count, 3, {}},
                        {NORM_TWO, std::is_same_v<T, float>}};
        return kernels_queue_norms(stream, &job, 0, arrays.count, arrays.out);
    }
    Variant<T> variant = variant_of<T>(way);
    variant.kernel<<<tiles_covering(arrays.count, THREADS * variant.vectors_per_thread), THREADS, 0, stream>>>(
        arrays);
    return cudaGetLastError();
}

template <class T>
cudaError_t count_registers(compare_way way, int *registers) {
    cudaFuncAttributes attributes = {};
    cudaError_t error = cudaSuccess;
    if (way == COMPARE_GRIDLENS)
        error = kernels_describe_norm3(std::is_same_v<T, float>, &attributes);
    else if (way != COMPARE_COPY)
        error = cudaFuncGetAttributes(&attributes, variant_of<T>(way).kernel);
    *registers = attributes.numRegs;
    return error;
}

template <class T>
cudaError_t check_way(pool_context *context, const Arrays<T> &arrays, compare_way way, bool *is_right) {
    uint64_t outputs = COMPARE_OUTPUT_PLANES * arrays.plane, wrong = 0;
    cudaError_t error = cudaMemsetAsync(arrays.out, 0xFF, outputs * sizeof(T), context->stream);
    error = error ? error : queue_way(context->stream, arrays, way);
    error = error ? error : run_search(context, IsWrong<T>{arrays, way}, outputs, &wrong);
    *is_right = wrong == UINT64_MAX;
    return error;
}

template <class T>
cudaError_t time_way(pool_context *context, const Arrays<T> &arrays, compare_way way, compare_result *result) {
    auto queue = [&] { return queue_way(context->stream, arrays, way); };
    double times[COMPARE_RUNS];
    for (double &ms : times) {
        cudaError_t error = queue(); // keeps the card busy while the timed run is queued
        error = error ? error : run_between_events(context, queue);
        error = error ? error : run_wait_for_time(context, &ms);
        if (error)
            return error;
    }
    std::sort(times, times + COMPARE_RUNS);
    result->ms = times[COMPARE_RUNS / 2];
    result->fastest_ms = times[0];
    result->slowest_ms = times[COMPARE_RUNS - 1];
    result->total_ms = std::accumulate(times, times + COMPARE_RUNS, 0.0);
    return cudaSuccess;
}

template <class T>
cudaError_t compare(pool_context *context, const compare_job *job, compare_way way, compare_result *result) {
    T *numbers = static_cast<T *>(job->memory);
    uint64_t plane = compare_plane_length(job), inputs = COMPARE_INPUT_PLANES * plane;
    Arrays<T> arrays = {numbers, numbers + inputs, job->count, plane};
    fill<<<tiles_covering(inputs, THREADS), THREADS, 0, context->stream>>>(numbers, inputs);
    cudaError_t error = cudaGetLastError();
    error = error ? error : count_registers<T>(way, &result->registers);
    error = error ? error : check_way(context, arrays, way, &result->is_right);
    return error || !result->is_right ? error : time_way(context, arrays, way, result);
}

} // namespace

cudaError_t kernels_compare(pool_context *context, const compare_job *job, compare_way way,
                            compare_result *result) {
    *result = {};
    return (job->single ? compare<float> : compare<double>)(context, job, way, result);
}
