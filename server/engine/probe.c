#include "engine/probe.h"

#include "base/clock.h"
#include "engine/stream.h"

#include <inttypes.h>

#define PROBE_COLUMN_NAME(name, instruction, source) name,
const char *const probe_column_names[] = {PROBE_COLUMNS(PROBE_COLUMN_NAME) NULL};

enum { COLUMNS = COUNT_OF(probe_column_names) - 1 };
_Static_assert((int)COLUMNS <= STREAM_MOST_LISTS, "each column is a list of the reply");

// A block of one thread takes the card as long as a whole warp does.
bool probe_check(const layout *launch, problem *fault) {
    uint64_t warps = axes_volume(launch->grid) * howmany(axes_volume(launch->block), WARP_LANES);
    if (warps <= limit_of(LIMIT_PROBE_WARPS))
        return true;
    problem_at(fault, PROBLEM_TOO_MUCH_WORK, "/grid",
               "A probe runs its whole launch, whatever the page, and this one has %" PRIu64
               " warps. Use a smaller grid, or /v1/map for the coordinates alone.",
               warps);
    return limit_explain(fault, LIMIT_PROBE_WARPS);
}

bool probe_run(work *job, probe_job *probe, problem *fault) {
    backend *gpu = work_backend(job);
    double started = clock_ms(), compute_ms = 0;
    if (!store_hold(&job->values, probe->count * COLUMNS * sizeof *probe->cells, 0, fault))
        return false;
    probe->cells = (int64_t *)(void *)job->values.data;
    store_let_go(&job->values);
    return gpu->run->probe(gpu, probe, &compute_ms, fault) &&
           work_count(job, PHASE_ENCODE, started, clock_ms(), compute_ms, fault);
}
