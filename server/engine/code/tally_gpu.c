// tally_sweep: a tally as a sweep.
#include "engine/code/sweep.h"
#include "engine/code/tally.h"
#include "kernels/generated.h"

typedef struct {
    sweep base;
    tally *job;
    marks *written; // on the host, with their bits on the device
} tally_sweeper;

static void prepare(sweep *self) {
    tally_sweeper *own = (tally_sweeper *)self;
    uint32_t count = self->run->code->buffers.count;
    own->written = ARENA_NEW(&self->run->stage, marks, count + 1);
    for (uint32_t id = 0; id < count; id++) {
        marks *map = &own->written[id];
        if (tally_marks(own->job, id, map))
            map->bits = lease_take(&self->device, NULL, marks_words(map) * sizeof *map->bits);
    }
    self->job.tally = (sweep_tally){lease_take(&self->device, own->written, (count + 1) * sizeof *own->written),
                                    self->witnessed_count, own->job->only_sure};
}

static bool sort_blocks(sweep *self, uint64_t first, uint64_t end, uint64_t *sums) {
    for (uint64_t at = 0, next = 1; at < end - first; at = next++) {
        while (next < end - first && sums[next] == sums[at])
            next++;
        tally_add_class(((tally_sweeper *)self)->job, sums[at], (block_class){first + at, next - at});
    }
    return true;
}

static visit_fault find_gaps(void *context, const marks *map, uint64_t each) {
    lease *device = context;
    visit_fault gaps = {0};
    pool_context *borrowed = pool_acquire(device->gpu->device);
    lease_give_back(device, borrowed, (int)generated_find_gaps(borrowed, map, each, &gaps));
    return gaps;
}

// A gauge that nothing was added to, as the CPU leaves it.
static visit_fault reading_of(const sweep_gauge *gauge) {
    return gauge->all.count ? gauge->all : (visit_fault){0};
}

static void collect(sweep *self) {
    const tally_sweeper *own = (const tally_sweeper *)self;
    for (uint32_t id = 0; id < self->run->code->buffers.count; id++) {
        const sweep_gauge *gauges = &self->gauges[self->witnessed_count + id * BUFFER_GAUGES];
        const visit_fault accesses = reading_of(&gauges[GAUGE_ACCESSES]);
        buffer_tally *counts = &own->job->buffers[id];
        *counts = (buffer_tally){accesses.count, accesses.offset, ~gauges[GAUGE_HIGHEST].all.offset,
                                 .written = {gauges[GAUGE_FRESH].all.count, reading_of(&gauges[GAUGE_REPEATS]),
                                             reading_of(&gauges[GAUGE_BEYOND])}};
        if (own->written[id].bits)
            counts->gaps =
                marks_count_gaps(&own->written[id], counts->written.fresh,
                                 self->run->code->buffers.items[id].element_bytes, find_gaps, &self->device);
    }
    self->job.tally.written = NULL;
}

bool tally_sweep(tally *job) {
    inquiry *run = job->base.run;
    const program *code = run->code;
    uint8_t *roles = sweep_choose_roles(run);
    bool blocks_differ = false;
    LIST_EACH(site, code->sites) {
        uint32_t id = site->access.id;
        blocks_differ |= tally_signs(job, site) && site_node(code, site)->varies;
        roles[id] = site->access.kind == SITE_STALL ? SEE_COUNTED | SEE_CUTS
                    : job->counted[id]              ? SEE_COUNTED
                                                    : 0;
    }
    LIST_EACH(site, code->sites)
    roles[site->access.id] |= blocks_differ && tally_signs(job, site) ? SEE_SIGNED : 0;
    uint32_t faults = code->sites.count * FAULT_KINDS;
    tally_sweeper own = {
        {run, "tally", job->base.sites, roles, 0, run->blocks, .effort = 1, .may_walk = !blocks_differ,
         .gauge_count = faults + (code->buffers.count + 1) * BUFFER_GAUGES, .witnessed_count = faults,
         .prepare = prepare, .take_sums = blocks_differ ? sort_blocks : NULL, .collect = collect},
        .job = job};
    if (!sweep_run(&own.base))
        return false;
    for (uint32_t i = 0; i < faults; i++)
        job->faults[i] = reading_of(&own.base.gauges[i]);
    if (job->signed_sites && !blocks_differ)
        tally_add_class(job, 0, (block_class){0, own.base.end});
    job->stalled = own.base.is_cut ? own.base.end - 1 : UINT64_MAX;
    return true;
}
