#include "engine/work.h"

#include "base/clock.h"

#include <math.h>

const char *const work_phase_names[PHASE_COUNT] = {"queue", "decode", "compute", "encode"};

atomic_bool work_is_stopping;

void work_init(work *job) {
    *job = (work){.started_at = clock_ms(), .deadline = INFINITY};
    store_init(&job->values);
}

void work_free(work *job) {
    store_free(&job->values);
}

bool work_place(work *job, double cpu_us, problem *fault) {
    const backend *home = work_backend(job);
    job->values.may_leave = job->choice == BACKEND_AUTO;
    if (home && (job->choice == BACKEND_AUTO || (job->choice == BACKEND_GPU) == (home->device != NULL)))
        return true;
    backend *chosen = backends_choose(job->choice, cpu_us, fault);
    return chosen && store_move(&job->values, chosen, fault);
}

bool work_place_on_cpu(work *job, problem *fault) {
    if (job->choice != BACKEND_GPU)
        return store_move(&job->values, backends_cpu(), fault);
    return problem_at(fault, PROBLEM_NO_GPU, "/backend",
                      "Plans and inspection run no kernel. Use backend auto or cpu.");
}

bool work_place_on_gpu(work *job, problem *fault) {
    if (backends_gpu_count() == 0)
        return problem_set(
            fault, PROBLEM_NO_GPU,
            "This endpoint measures a real GPU, and this server has none (%s). Call a server that has one.",
            backends_without_gpu());
    if (job->choice == BACKEND_CPU)
        return problem_at(
            fault, PROBLEM_INVALID_REQUEST, "/backend",
            "This endpoint measures a real GPU, and is never simulated. Use backend auto or gpu.");
    job->choice = BACKEND_GPU;
    return work_place(job, 0, fault);
}

bool work_may_go_on(const work *job, double now, problem *fault) {
    if (now > job->deadline)
        return problem_set(
            fault, PROBLEM_TOO_MUCH_WORK,
            "The request did not end within its Request-Timeout of %g seconds. Allow it more, or "
            "send it in smaller parts.",
            (job->deadline - job->started_at) / 1000);
    return !job->is_abandoned ||
           problem_set(fault, PROBLEM_UNAVAILABLE, "The request was cancelled before its end. Try again.");
}

bool work_count(work *job, work_phase phase, double from, double until, double compute_ms, problem *fault) {
    double fresh = until - MAX(from, job->counted_until);
    if (fresh > 0) {
        double computing = fresh * MIN(1, compute_ms / (until - from));
        job->phase_ms[PHASE_COMPUTE] += computing;
        job->phase_ms[phase] += fresh - computing;
        job->counted_until = until;
    }
    double busy_ms = job->phase_ms[PHASE_DECODE] + job->phase_ms[PHASE_COMPUTE] + job->phase_ms[PHASE_ENCODE];
    if (busy_ms <= (double)limit_of(LIMIT_COMPUTE))
        return work_may_go_on(job, until, fault);
    problem_set(fault, PROBLEM_TOO_MUCH_WORK, "The request computed for too long. Send it in smaller parts.");
    return limit_explain(fault, LIMIT_COMPUTE);
}

bool work_count_task(work *job, work_phase phase, const task *done, double compute_ms, problem *fault) {
    return work_count(job, PHASE_QUEUE, done->given_at, done->started_at, 0, fault) &&
           work_count(job, phase, done->started_at, done->ended_at, compute_ms, fault);
}
