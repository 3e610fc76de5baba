// traffic_find_strides: how far apart neighbouring threads are at each site, which advice goes by.
#include "engine/code/traffic.h"

typedef struct {
    pass base;
    const site_arrangement *sites;
    site_traffic *counts;
    uint8_t *found; // of each site, a bit for each axis
} ruler;

static void observe(void *context, const site_visit *seen) {
    ruler *job = (ruler *)((pass_worker *)context)->owner;
    const axes size = job->base.run->setting.launch.block;
    uint32_t id = seen->site->access.id;
    for (int axis = 0; axis < 2 && job->base.sites[id]; axis++) {
        uint32_t step = axis ? (uint32_t)size.x : 1, length = (uint32_t)(axis ? size.y : size.x);
        // From the middle of the block, where edges are least likely to clamp an index.
        for (uint32_t tried = 0; length > 1 && !(job->found[id] >> axis & 1) && tried < seen->count; tried++) {
            uint32_t slot = (tried + seen->count / 2 + (uint32_t)size.x / 4) % seen->count;
            if (slot / step % length + 1 < length && seen->may[slot] && seen->may[slot + step]) {
                job->counts[id].strides[axis] =
                    (int64_t)((seen->offsets[slot + step] - seen->offsets[slot]) << job->sites[id].scale);
                job->found[id] |= (uint8_t)(1 << axis);
            }
        }
    }
}

void traffic_find_strides(inquiry *run, const site_arrangement *sites, site_traffic *counts) {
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
