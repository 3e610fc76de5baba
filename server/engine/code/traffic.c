#include "engine/code/traffic.h"

#include "engine/code/warp_cost.h"

enum { MOST_EXACT_WORK = 1 << 27, SAMPLED_WORK = 1 << 25, FEWEST_SAMPLED = 16 };

typedef struct {
    pass base;
    const site_arrangement *sites;
    uint64_t stride, start; // item i is block start + i * stride, around the grid
    site_traffic *counts;
    uint64_t effort;
} meter;

typedef struct {
    pass_worker base;
    site_traffic *counts;
} meter_worker;

static uint64_t arrange(const site_arrangement *how, uint64_t offset) {
    offset <<= how->scale;
    if (how->row_bytes)
        return offset + offset / how->row_bytes * how->padding;
    return how->struct_bytes ? offset / how->struct_bytes << how->width : offset;
}

static void note_strides(site_traffic *counts, const site_visit *seen, axes size, unsigned scale) {
    for (int axis = 0; axis < 2; axis++) {
        uint32_t step = axis ? (uint32_t)size.x : 1, length = (uint32_t)(axis ? size.y : size.x);
        bool is_wanted = length > 1 && (!counts->seen_in[axis] || seen->block + 1 < counts->seen_in[axis]);
        // From the middle of the block, where edges are least likely to clamp an index.
        for (uint32_t tried = 0; is_wanted && tried < seen->count; tried++) {
            uint32_t slot = (tried + seen->count / 2 + (uint32_t)size.x / 4) % seen->count;
            if (slot / step % length + 1 < length && seen->may[slot] && seen->may[slot + step]) {
                counts->strides[axis] = (int64_t)((seen->offsets[slot + step] - seen->offsets[slot]) << scale);
                counts->seen_in[axis] = seen->block + 1;
                break;
            }
        }
    }
}

static uint32_t slot_with_axes_swapped(uint32_t slot, axes size) {
    axes swapped = axes_unflatten(slot, (axes){size.y, size.x, size.z});
    return (uint32_t)axes_flatten((axes){swapped.y, swapped.x, swapped.z}, size);
}

static void observe(void *context, const site_visit *seen) {
    meter_worker *own = context;
    meter *job = (meter *)own->base.owner;
    const site_arrangement how = job->sites[seen->site->access.id];
    site_traffic *counts = &own->counts[seen->site->access.id];
    const axes size = job->base.run->setting.launch.block;
    for (uint32_t i = 0; site_is_hazard(seen->site) && i < seen->count; i++)
        visit_note(&counts->hazard, (visit_fault){seen->may[i], 0, seen->first_thread + i});
    if (seen->site->access.kind == SITE_STALL)
        pass_end_at(&job->base, 0);
    if (!site_is_access(seen->site))
        return;
    counts->is_uncertain |=
        seen->may != seen->sure && memcmp(seen->may, seen->sure, seen->count * sizeof *seen->may) != 0;
    note_strides(counts, seen, size, how.scale);
    for (uint32_t first = 0; first < seen->count; first += WARP_LANES) {
        warp_request request;
        request.active = 0;
        request.width = how.width;
        for (uint32_t lane = 0; lane < MIN(seen->count - first, WARP_LANES); lane++) {
            uint32_t slot = how.swaps_axes ? slot_with_axes_swapped(first + lane, size) : first + lane;
            request.offsets[lane] = arrange(&how, seen->offsets[slot]);
            request.active |= (uint32_t)seen->may[slot] << lane;
        }
        if (!request.active)
            continue;
        warp_cost cost = how.is_shared ? warp_cost_shared(&request) : warp_cost_global(&request);
        counts->requests++;
        counts->actual += cost.actual;
        counts->ideal += cost.ideal;
    }
}

static void start(pass_worker *worker) {
    ((meter_worker *)worker)->counts =
        ARENA_NEW(&worker->memory, site_traffic, worker->owner->run->code->sites.count);
}

static void run_item(pass_worker *worker, uint64_t item) {
    const meter *job = (const meter *)worker->owner;
    interpreter_run(&worker->machine, job->stride == 1
                                          ? job->start + item
                                          : (uint64_t)((uint128)item * job->stride % job->base.run->blocks));
}

void traffic_add(site_traffic *all, const site_traffic *part) {
    all->requests += part->requests;
    all->actual += part->actual;
    all->ideal += part->ideal;
    all->is_uncertain |= part->is_uncertain;
    visit_note(&all->hazard, part->hazard);
}

static void finish(pass_worker *worker) {
    meter *job = (meter *)worker->owner;
    job->effort += worker->machine.most_spent * worker->machine.lanes / 8;
    for (uint32_t id = 0; id < job->base.run->code->sites.count; id++) {
        site_traffic *all = &job->counts[id];
        const site_traffic *part = &((meter_worker *)worker)->counts[id];
        traffic_add(all, part);
        job->effort += (uint64_t)part->requests * WARP_LANES;
        for (int axis = 0; axis < 2; axis++) {
            if (part->seen_in[axis] && (!all->seen_in[axis] || part->seen_in[axis] < all->seen_in[axis])) {
                all->seen_in[axis] = part->seen_in[axis];
                all->strides[axis] = part->strides[axis];
            }
        }
    }
}

// Counts the sites that vary from block to block, or the rest, over `items` blocks that stand for the launch.
static void measure(meter *job, inquiry *run, bool varying, uint64_t items) {
    const program *code = run->code;
    bool *sites = inquiry_choose_sites(run), has_any = false;
    LIST_EACH(site, code->sites)
    has_any |= sites[site->access.id] =
        job->sites[site->access.id].is_counted && site_node(code, site)->varies == varying;
    job->base = (pass){run, sites, false, sizeof(meter_worker), start, run_item, observe, .finish = finish};
    if (has_any)
        pass_run(&job->base, 0, items);
    for (uint32_t id = 0; id < code->sites.count; id++) {
        double weight = sites[id] ? (double)run->blocks / (double)items : 1;
        job->counts[id].requests *= weight;
        job->counts[id].actual *= weight;
        job->counts[id].ideal *= weight;
    }
    inquiry_end_stage(run);
}

traffic_plan traffic_prepare(inquiry *run, const site_arrangement *sites) {
    uint64_t effort = axes_volume(run->setting.launch.block);
    for (int i = 0; i < 2 && run->blocks > FEWEST_SAMPLED; i++) {
        meter job = {.sites = sites,
                     .stride = 1,
                     .start = i ? run->blocks / 2 : 0,
                     .counts = ARENA_NEW(&run->about->memory, site_traffic, run->code->sites.count)};
        measure(&job, run, true, 1);
        effort = MAX(effort, job.effort);
    }
    bool is_exact = run->blocks <= MAX(MOST_EXACT_WORK / effort, FEWEST_SAMPLED);
    return (traffic_plan){run, is_exact ? 0 : MAX(SAMPLED_WORK / effort, FEWEST_SAMPLED)};
}

// Steps of the golden ratio spread evenly over every axis of a grid, and with no common factor never repeat.
static uint64_t scattering_stride(uint64_t blocks) {
    uint64_t stride = (uint64_t)((double)blocks * 0.6180339887498949);
    while (greatest_common_divisor(stride, blocks) != 1)
        stride++;
    return stride;
}

const site_traffic *traffic_count(const traffic_plan *plan, const site_arrangement *sites) {
    inquiry *run = plan->run;
    meter job = {.sites = sites,
                 .stride = 1,
                 .counts = ARENA_NEW(&run->about->memory, site_traffic, run->code->sites.count)};
    measure(&job, run, false, 1);
    job.stride = plan->sampled_blocks ? scattering_stride(run->blocks) : 1;
    measure(&job, run, true, plan->sampled_blocks ? plan->sampled_blocks : run->blocks);
    return job.counts;
}
