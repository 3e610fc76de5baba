#include "engine/code/scout.h"

#include "engine/code/sweep_survey.h"

typedef struct {
    sweep base;
    pass *job;
    const scout_plan *plan;
} scout;

static int64_t byte_of(int64_t element, uint64_t element_bytes, int64_t more) {
    __int128 byte = (__int128)element * element_bytes + more;
    return (int64_t)MAX(MIN(byte, INT64_MAX), INT64_MIN);
}

sweep_scout scout_seeking(const int64_t *elements, uint64_t count, uint64_t element_bytes) {
    return (sweep_scout){elements, count, element_bytes, byte_of(elements[0], element_bytes, 1 - WIDEST_ACCESS),
                         .highest = byte_of(elements[count - 1], element_bytes, (int64_t)element_bytes - 1)};
}

static void prepare(sweep *self) {
    const scout *own = (const scout *)self;
    sweep_scout *errand = &self->job.scout;
    *errand = own->plan->task;
    errand->sought = lease_take(&self->device, errand->sought, errand->sought_count * sizeof *errand->sought);
    errand->column = own->plan->make_column ? own->plan->make_column(own->job, self->device.gpu) : NULL;
}

static bool replay(sweep *self, uint64_t first, uint64_t end, uint64_t *sums) {
    pass *job = ((scout *)self)->job;
    if (self->is_cut)
        sums[end - 1 - first] = SCOUT_CUT;
    job->sums = sums;
    job->first_summed = first;
    while (first < end && !sums[first - job->first_summed])
        first++;
    if (first < end)
        pass_run(job, first, end);
    return !job->has_ended;
}

void scout_run(pass *job, const scout_plan *plan, uint64_t first, uint64_t end) {
    const double effort = plan->effort * (job->joins_blocks ? 1 : sweep_effort_of_single_blocks(job->run));
    scout own = {{job->run, "scout", job->sites, plan->roles, first, end, .effort = effort, .prepare = prepare,
                  .take_sums = replay},
                 job,
                 plan};
    if (sweep_run(&own.base))
        return;
    if (plan->make_column)
        plan->make_column(job, backends_cpu());
    pass_run(job, first, end);
}
