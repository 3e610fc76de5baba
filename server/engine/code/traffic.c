#include "engine/code/traffic.h"

#include "engine/code/sweep.h"
#include "engine/code/warp_memo.h"

enum { MOST_EXACT_WORK = 1 << 27, SAMPLED_WORK = 1 << 25, FEWEST_SAMPLED = 16 };

typedef struct {
    pass base;
    site_arrangement *sites;     // as they are counted in this pass
    uint64_t stride, first, end; // the last two are items
    traffic_sums *sums;
    visit_fault *hazards;
    uint64_t effort;
} meter;

typedef struct {
    pass_worker base;
    traffic_sums *sums;
    visit_fault *hazards;
    uint64_t item;
    warp_memo *memo;
} meter_worker;

typedef struct {
    sweep base;
    meter *job;
} meter_sweeper;

static void add_sums(traffic_sums *all, traffic_sums part) {
    *all = (traffic_sums){all->requests + part.requests, all->actual + part.actual, all->ideal + part.ideal,
                          all->doubts | part.doubts, MAX(all->best_rank, part.best_rank)};
}

static void count_requests(meter_worker *own, const site_visit *seen, const site_arrangement how) {
    const axes size = own->base.owner->run->setting.launch.block;
    const bool is_rearranged = how.swaps_axes || how.scale || how.row_bytes || how.struct_bytes;
    uint64_t addresses[WARP_LANES], may[WARP_LANES];
    for (uint32_t first = 0; first < seen->count; first += WARP_LANES) {
        const uint32_t lanes = MIN(seen->count - first, WARP_LANES);
        for (uint32_t lane = 0; is_rearranged && lane < lanes; lane++) {
            uint32_t slot = how.swaps_axes ? traffic_swap_axes(first + lane, size) : first + lane;
            addresses[lane] = traffic_address(&how, seen->offsets[slot]);
            may[lane] = seen->may[slot];
        }
        add_sums(&own->sums[seen->site->access.id],
                 warp_memo_count(own->memo, &how, is_rearranged ? addresses : seen->offsets + first,
                                 is_rearranged ? may : seen->may + first, lanes, own->item));
    }
}

static void observe(void *context, const site_visit *seen) {
    meter_worker *own = context;
    meter *job = (meter *)own->base.owner;
    uint32_t id = seen->site->access.id;
    for (uint32_t i = 0; site_is_hazard(seen->site) && i < seen->count; i++)
        visit_note(&own->hazards[id], (visit_fault){seen->may[i], 0, seen->first_thread + i});
    if (seen->site->access.kind == SITE_STALL)
        pass_end_at(&job->base, own->item + 1);
    if (!site_is_access(seen->site))
        return;
    if (seen->may != seen->sure && memcmp(seen->may, seen->sure, seen->count * sizeof *seen->may) != 0)
        own->sums[id].doubts |= TRAFFIC_MAY_NOT_HAPPEN;
    count_requests(own, seen, job->sites[id]);
}

static void start(pass_worker *worker) {
    meter_worker *own = (meter_worker *)worker;
    own->sums = ARENA_NEW(&worker->memory, traffic_sums, worker->owner->run->code->sites.count);
    own->memo = ARENA_NEW(&worker->memory, warp_memo, 1);
    own->hazards = ARENA_NEW(&worker->memory, visit_fault, worker->owner->run->code->sites.count);
}

static void run_item(pass_worker *worker, uint64_t item) {
    const meter *job = (const meter *)worker->owner;
    ((meter_worker *)worker)->item = item;
    interpreter_run(&worker->machine, traffic_block_of(item, job->stride, job->base.run->blocks));
}

static void finish(pass_worker *worker) {
    const meter_worker *own = (const meter_worker *)worker;
    meter *job = (meter *)worker->owner;
    job->effort += worker->machine.most_spent * worker->machine.lanes / 8;
    for (uint32_t id = 0; id < job->base.run->code->sites.count; id++) {
        add_sums(&job->sums[id], own->sums[id]);
        visit_note(&job->hazards[id], own->hazards[id]);
        job->effort += own->sums[id].requests * WARP_LANES;
    }
}

static void prepare_sweep(sweep *self) {
    const meter *job = ((meter_sweeper *)self)->job;
    size_t count = self->run->code->sites.count;
    self->job.traffic =
        (sweep_traffic){lease_take(&self->device, job->sites, count * sizeof *job->sites),
                        lease_take(&self->device, NULL, count * SWEEP_TRAFFIC_COPIES * sizeof *job->sums),
                        job->stride, self->swaps_axes};
}

static void collect_sweep(sweep *self) {
    meter *job = ((meter_sweeper *)self)->job;
    size_t count = (size_t)self->run->code->sites.count * SWEEP_TRAFFIC_COPIES;
    traffic_sums *copies = ARENA_NEW(&self->run->stage, traffic_sums, count);
    lease_copy(&self->device, copies, self->job.traffic.sums, count * sizeof *copies);
    for (size_t i = 0; i < count; i++)
        add_sums(&job->sums[i / SWEEP_TRAFFIC_COPIES], copies[i]);
    for (uint32_t id = 0; id < self->gauge_count; id++)
        visit_note(&job->hazards[id], self->gauges[id].all);
}

static bool count_on_gpu(meter *job, const bool *sites) {
    inquiry *run = job->base.run;
    uint8_t *roles = sweep_choose_roles(run);
    meter_sweeper own = {{run, "traffic", sites, roles, job->first, job->end, .effort = 1, .is_stepwise = true,
                          .is_scattered = job->stride != 1, .gauge_count = run->code->sites.count,
                          .prepare = prepare_sweep, .collect = collect_sweep},
                         job};
    LIST_EACH(site, run->code->sites) {
        roles[site->access.id] = site->access.kind == SITE_STALL ? SEE_CUTS : 0;
        own.base.swaps_axes |= job->sites[site->access.id].swaps_axes;
    }
    return sweep_run(&own.base);
}

// Readies a meter for the sites that vary from block to block, or for the rest. False if there are none.
static bool open_meter(meter *job, inquiry *run, const site_arrangement *sites, bool varying) {
    const program *code = run->code;
    bool *wanted = inquiry_choose_sites(run), has_any = false;
    job->sites = ARENA_NEW(&run->stage, site_arrangement, code->sites.count);
    job->sums = ARENA_NEW(&run->stage, traffic_sums, code->sites.count);
    job->hazards = ARENA_NEW(&run->stage, visit_fault, code->sites.count);
    LIST_EACH(site, code->sites) {
        uint32_t id = site->access.id;
        has_any |= wanted[id] = sites[id].is_counted && site_node(code, site)->varies == varying;
        job->sites[id] = wanted[id] ? sites[id] : (site_arrangement){.is_counted = site_stops_thread(site)};
    }
    job->base = (pass){run, wanted, false, sizeof(meter_worker), start, run_item, observe, .finish = finish};
    return has_any;
}

void traffic_add(site_traffic *all, const site_traffic *part) {
    all->requests += part->requests;
    all->actual += part->actual;
    all->ideal += part->ideal;
    all->doubts |= part->doubts;
    visit_note(&all->hazard, part->hazard);
}

// Counts over some items, which stand for so many blocks.
static void measure(const traffic_plan *plan, const site_arrangement *sites, bool varying, meter job,
                    uint64_t blocks, site_traffic *counts) {
    inquiry *run = plan->run;
    if (open_meter(&job, run, sites, varying) && !count_on_gpu(&job, plan->sites))
        pass_run(&job.base, job.first, job.end);
    double weight = (double)blocks / (double)(job.end - job.first);
    for (uint32_t id = 0; id < run->code->sites.count; id++) {
        const traffic_sums sums = job.sums[id];
        traffic_add(&counts[id], &(site_traffic){(double)sums.requests * weight, (double)sums.actual * weight,
                                                 (double)sums.ideal * weight, .hazard = job.hazards[id],
                                                 .doubts = sums.doubts});
        if (sums.requests)
            counts[id].telling_block =
                traffic_block_of(traffic_item_of(sums.best_rank), job.stride, run->blocks);
    }
    inquiry_end_stage(run);
}

traffic_plan traffic_prepare(inquiry *run, const site_arrangement *sites) {
    uint64_t effort = 1;
    for (uint64_t i = 0; i < 2 && run->blocks > FEWEST_SAMPLED; i++) {
        meter job = {.stride = i ? run->blocks / 2 : 1};
        if (open_meter(&job, run, sites, true))
            pass_run(&job.base, i, i + 1);
        effort = number_max(effort, job.effort);
        inquiry_end_stage(run);
    }
    effort = number_max(effort, axes_volume(run->setting.launch.block));
    bool *counted = ARENA_NEW(&run->about->memory, bool, run->code->sites.count);
    for (uint32_t id = 0; id < run->code->sites.count; id++)
        counted[id] = sites[id].is_counted;
    bool is_exact = run->blocks <= MAX(MOST_EXACT_WORK / effort, FEWEST_SAMPLED);
    return (traffic_plan){run, counted, is_exact ? 0 : MAX(SAMPLED_WORK / effort, FEWEST_SAMPLED)};
}

// Steps of the golden ratio spread evenly over every axis of a grid, and with no common factor never repeat.
static uint64_t scattering_stride(uint64_t blocks) {
    uint64_t stride = (uint64_t)((double)blocks * 0.6180339887498949);
    while (greatest_common_divisor(stride, blocks) != 1)
        stride++;
    return stride;
}

site_traffic *traffic_count(const traffic_plan *plan, const site_arrangement *sites) {
    const inquiry *run = plan->run;
    site_traffic *counts = ARENA_NEW(&run->about->memory, site_traffic, run->code->sites.count);
    uint64_t blocks = run->blocks;
    measure(plan, sites, false, (meter){.stride = 1, .end = 1}, blocks, counts);
    if (!plan->sampled_blocks) {
        measure(plan, sites, true, (meter){.stride = 1, .end = blocks}, blocks, counts);
        return counts;
    }
    // The first and the last block often do what no other does, so they stand only for themselves.
    measure(plan, sites, true, (meter){.stride = blocks - 1, .end = 2}, 2, counts);
    measure(plan, sites, true,
            (meter){.stride = scattering_stride(blocks), .first = 1, .end = plan->sampled_blocks - 1},
            blocks - 2, counts);
    return counts;
}
