// traffic_find_patterns: how neighbouring threads spread over memory at each site, which advice goes by.
#include "engine/code/traffic.h"

typedef struct {
    pass base;
    const site_arrangement *sites;
    site_traffic *counts;
    uint8_t *found; // of each site, a bit for each axis
} ruler;

// Pairs of threads that are neighbours along an axis.
typedef struct {
    uint32_t step, length;
} pairing;

static bool has_pair(const site_visit *seen, pairing along, uint32_t slot) {
    return slot / along.step % along.length + 1 < along.length && seen->may[slot] &&
           seen->may[slot + along.step];
}

static bool is_uneven(const site_visit *seen, pairing along, uint64_t stride) {
    uint32_t pairs = 0, others = 0;
    for (uint32_t slot = 0; slot < seen->count; slot++) {
        pairs += has_pair(seen, along, slot);
        others +=
            has_pair(seen, along, slot) && seen->offsets[slot + along.step] - seen->offsets[slot] != stride;
    }
    return others > pairs / 4;
}

static bool has_repeats(const site_visit *seen) {
    for (uint32_t slot = 0; slot < seen->count; slot++)
        for (uint32_t other = slot - slot % WARP_LANES; seen->may[slot] && other < slot; other++)
            if (seen->may[other] && seen->offsets[other] == seen->offsets[slot])
                return true;
    return false;
}

static void observe(void *context, const site_visit *seen) {
    ruler *job = (ruler *)((pass_worker *)context)->owner;
    const axes size = job->base.run->setting.launch.block;
    // In a block that is one thread wide, the lanes take the place of x.
    const pairing pairings[] = {{1, size.x > 1 ? (uint32_t)size.x : seen->count},
                                {(uint32_t)size.x, size.x > 1 ? (uint32_t)size.y : 1}};
    uint32_t id = seen->site->access.id;
    site_pattern *pattern = &job->counts[id].pattern;
    if (job->base.sites[id] && !job->found[id] && job->sites[id].manner == LANES_QUEUE)
        pattern->has_repeats = has_repeats(seen);
    for (int axis = 0; axis < 2 && job->base.sites[id]; axis++) {
        const pairing along = pairings[axis];
        // From the middle of the block, where edges are least likely to clamp an index.
        for (uint32_t tried = 0; along.length > 1 && !(job->found[id] >> axis & 1) && tried < seen->count;
             tried++) {
            uint32_t slot = (tried + seen->count / 2 + (uint32_t)size.x / 4) % seen->count;
            if (!has_pair(seen, along, slot))
                continue;
            uint64_t stride = seen->offsets[slot + along.step] - seen->offsets[slot];
            pattern->strides[axis] = (int64_t)(stride << job->sites[id].scale);
            pattern->is_uneven |= axis == 0 && is_uneven(seen, along, stride);
            job->found[id] |= (uint8_t)(1 << axis);
        }
    }
}

void traffic_find_patterns(inquiry *run, const site_arrangement *sites, site_traffic *counts) {
    uint32_t count = run->code->sites.count;
    bool *is_done = ARENA_NEW(&run->about->memory, bool, count);
    for (uint32_t first = 0; first < count; first++) {
        if (is_done[first] || counts[first].requests <= 0)
            continue;
        uint64_t block = counts[first].telling_block;
        bool *wanted = inquiry_choose_sites(run);
        for (uint32_t id = first; id < count; id++)
            is_done[id] |= wanted[id] = counts[id].requests > 0 && counts[id].telling_block == block;
        ruler job = {{run, wanted, .worker_bytes = sizeof(pass_worker), .observe = observe},
                     sites,
                     counts,
                     ARENA_NEW(&run->stage, uint8_t, count)};
        pass_run(&job.base, block, block + 1);
        inquiry_end_stage(run);
    }
}
