// A pass that looks for a few blocks among many. A GPU plays every thread and singles those blocks out, and the
// pass then runs on them alone.
#ifndef GRIDLENS_ENGINE_CODE_SCOUT_H
#define GRIDLENS_ENGINE_CODE_SCOUT_H

#include "engine/code/sweep.h"

// The sum of the block at which a scout was cut.
#define SCOUT_CUT (UINT64_MAX / 2)

typedef struct {
    const uint8_t *roles;
    double effort;                                     // as for a sweep
    sweep_scout task;                                  // `sought` is on the host
    int64_t *(*make_column)(pass *job, backend *home); // if set, called once the backend is known
} scout_plan;

// As pass_run, which it becomes where no GPU is used. Otherwise `job->sums` has what the scout found.
void scout_run(pass *job, const scout_plan *plan, uint64_t first, uint64_t end);

// The task of finding these elements of a buffer. They are in rising order, and there is at least one.
sweep_scout scout_seeking(const int64_t *elements, uint64_t count, uint64_t element_bytes);

#endif
