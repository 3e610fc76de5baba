// trace_indices: a formula's column of indices.
#include "engine/code/trace.h"
#include "engine/code/tracer.h"

typedef struct {
    tracer base;
    uint64_t first, count; // threads
} index_lister;

// After a scout, only a block with an obstacle comes here.
static void take_indices(void *context, const site_visit *seen) {
    const pass *owner = ((pass_worker *)context)->owner;
    const index_lister *job = (const index_lister *)owner;
    int64_t *column = (int64_t *)(void *)job->base.about->job->values.data;
    for (uint32_t i = 0; !owner->sums && i < seen->count; i++)
        if (seen->may[i] && seen->first_thread + i - job->first < job->count)
            column[seen->first_thread + i - job->first] = (int64_t)seen->offsets[i];
}

static int64_t *make_column(pass *owner, backend *home) {
    const index_lister *job = (const index_lister *)owner;
    arena *stage = &owner->run->stage;
    store *values = &job->base.about->job->values;
    values->may_leave = false;
    if (!store_move(values, home, stage->fault))
        arena_refuse(stage);
    int64_t *column = tracer_reserve(&job->base, stage, job->count * sizeof *column);
    for (uint64_t i = 0; !home->device && i < job->count; i++)
        column[i] = LAYOUT_IDLE;
    return column;
}

static void list_indices(void *context) {
    index_lister *job = context;
    subject *about = job->base.about;
    uint64_t lanes = axes_volume(about->launch.block);
    inquiry_open(&job->base.run, about, about->code, job->count);
    job->base.plan = (scout_plan){
        .effort = 2, .task = {.first_thread = job->first, .count = job->count}, .make_column = make_column};
    tracer_run(&job->base, job->first / lanes, (job->first + job->count - 1) / lanes + 1);
}

bool trace_indices(subject *about, uint64_t first, uint64_t count, problem *fault) {
    const pass own = {.worker_bytes = sizeof(tracer_worker), .joins_blocks = true};
    index_lister job = {{own, about, .take = take_indices, .role = SEE_LISTED}, first, count};
    return !count || tracer_try(&job.base, list_indices, fault);
}
