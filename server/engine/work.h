// One request's computing: where it runs, its values, and where its time went.
#ifndef GRIDLENS_ENGINE_WORK_H
#define GRIDLENS_ENGINE_WORK_H

#include "base/pipeline.h"
#include "engine/backends.h"
#include "engine/store.h"

typedef enum { PHASE_QUEUE, PHASE_DECODE, PHASE_COMPUTE, PHASE_ENCODE, PHASE_COUNT } work_phase;
extern const char *const work_phase_names[PHASE_COUNT];

typedef struct {
    backend_choice choice;
    store values;
    double started_at, counted_until;
    double deadline; // the client's, by clock_ms, or infinity
    double phase_ms[PHASE_COUNT];
    double started_computing_at, compile_ms; // of a job on users' code
    atomic_bool is_abandoned;                // which any thread may set, to end a long job early
} work;

// Ends every long job early.
extern atomic_bool work_is_stopping;

void work_init(work *job);
void work_free(work *job);

// Settles the backend, for a job that would take one core about `cpu_us` microseconds. Under `auto`, a job that
// is placed already stays where it is. No task of the job may be running.
bool work_place(work *job, double cpu_us, problem *fault);

// The same for a job that only the CPU can do.
bool work_place_on_cpu(work *job, problem *fault);

// The same for a job that measures a GPU, and so never moves to the CPU.
bool work_place_on_gpu(work *job, problem *fault);

static inline backend *work_backend(const work *job) {
    return job->values.home;
}

// Fails once the job's deadline is before `now`, or it has been abandoned.
bool work_may_go_on(const work *job, double now, problem *fault);

// Counts a span of time, of which `compute_ms` belongs to PHASE_COMPUTE and the rest to `phase`. Spans that
// overlap are counted once, so the phases never add up to more than the total. Fails past the limit on
// computing, and as work_may_go_on does.
bool work_count(work *job, work_phase phase, double from, double until, double compute_ms, problem *fault);

// The same for a finished task, with its wait for a worker.
bool work_count_task(work *job, work_phase phase, const task *done, double compute_ms, problem *fault);

#endif
