#include "engine/compare.h"

#include "base/clock.h"

#define COMPARE_WAY_NAME(id, name) name,
const char *const compare_way_names[COMPARE_WAY_COUNT] = {COMPARE_WAYS(COMPARE_WAY_NAME)};

static bool run_way(work *job, const compare_job *vectors, compare_way way, compare_result *result,
                    problem *fault) {
    backend *gpu = work_backend(job);
    double started = clock_ms();
    if (work_is_stopping || job->is_abandoned)
        return problem_set(fault, PROBLEM_UNAVAILABLE, "The server is stopping. Try again.");
    if (!gpu->run->compare(gpu, vectors, way, result, fault))
        return false;
    if (!result->is_right)
        return problem_set(fault, PROBLEM_UNAVAILABLE,
                           "The variant \"%s\" gave a wrong result on this GPU, so no times are reported.",
                           compare_way_names[way]);
    return work_count(job, PHASE_DECODE, started, clock_ms(), result->total_ms, fault);
}

bool compare_run(work *job, compare_job *vectors, compare_result results[COMPARE_WAY_COUNT], problem *fault) {
    if (!store_hold(&job->values, compare_memory_bytes(vectors), 0, fault))
        return false;
    vectors->memory = job->values.data;
    store_let_go(&job->values);
    for (compare_way way = 0; way < COMPARE_WAY_COUNT; way++)
        if (!run_way(job, vectors, way, &results[way], fault))
            return false;
    return true;
}
