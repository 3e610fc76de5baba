// flow_nest: finds the loops among the blocks, and makes each a region of its own.
#include "ptx/translate/flow.h"

enum { DEEPEST_LOOP = 64 };

typedef struct {
    uint32_t entered, left; // when the search came and went; 0 if it never did
    uint32_t next_edge;
    LIST(uint32_t) sources;
} block_visit;

typedef struct {
    arena *memory;
    flow *made;
    block_visit *visits;
    LIST(uint32_t) finished; // each block after all that it leads to, but for the heads of its loops
} nester;

static flow_block *block_of(const nester *job, uint32_t id) {
    return &job->made->blocks.items[id];
}

static flow_region *region_of(const nester *job, uint32_t id) {
    return &job->made->regions.items[id];
}

static void search(nester *job) {
    uint32_t *stack = ARENA_NEW(job->memory, uint32_t, job->made->blocks.count), depth = 0, time = 0;
    job->visits[stack[depth++] = FLOW_START].entered = ++time;
    while (depth > 0) {
        uint32_t id = stack[depth - 1];
        block_visit *seen = &job->visits[id];
        const flow_block *block = block_of(job, id);
        if (seen->next_edge == block->edges.count) {
            seen->left = ++time;
            LIST_ADD(job->memory, job->finished, stack[--depth]);
            continue;
        }
        // A guarded branch's target is searched first, which leaves the blocks in the order of the text.
        uint32_t to = block->edges.items[seen->next_edge++].to;
        LIST_ADD(job->memory, job->visits[to].sources, id);
        if (!job->visits[to].entered && to != FLOW_END)
            job->visits[stack[depth++] = to].entered = ++time;
    }
}

static bool descends_from(const nester *job, uint32_t id, uint32_t ancestor) {
    return job->visits[ancestor].entered <= job->visits[id].entered &&
           job->visits[id].left <= job->visits[ancestor].left;
}

// Gathers the loop that a block heads, if any. Its inner loops have been gathered.
static bool gather_loop(nester *job, uint32_t head) {
    LIST(uint32_t) pending = {0};
    LIST_EACH(source, job->visits[head].sources)
    if (descends_from(job, *source, head))
        LIST_ADD(job->memory, pending, *source);
    if (pending.count == 0)
        return true;
    uint32_t loop = block_of(job, head)->region =
        LIST_ADD(job->memory, job->made->regions, (flow_region){.head = head});
    while (pending.count > 0) {
        uint32_t id = pending.items[--pending.count], outermost = block_of(job, id)->region, depth = 0;
        for (; region_of(job, outermost)->parent; outermost = region_of(job, outermost)->parent)
            if (++depth == DEEPEST_LOOP)
                graph_refuse(job->memory);
        if (outermost == loop)
            continue;
        if (outermost) {
            region_of(job, outermost)->parent = loop;
            id = region_of(job, outermost)->head;
        } else {
            block_of(job, id)->region = loop;
        }
        if (!descends_from(job, id, head))
            return false;
        LIST_EACH(source, job->visits[id].sources)
        LIST_ADD(job->memory, pending, *source);
    }
    return true;
}

static uint32_t add_block(nester *job, flow_block block, uint32_t leads_to) {
    if (leads_to)
        LIST_ADD(job->memory, block.edges, (flow_edge){leads_to, EDGE_ALWAYS});
    return LIST_ADD(job->memory, job->made->blocks, block);
}

static void frame_loops(nester *job) {
    for (uint32_t id = job->made->regions.count; --id > 0;) {
        flow_region *loop = region_of(job, id);
        loop->depth = region_of(job, loop->parent)->depth + 1;
        if (loop->depth > DEEPEST_LOOP)
            graph_refuse(job->memory);
        loop->sink = add_block(job, (flow_block){BLOCK_SINK, .region = id}, 0);
        loop->latch = add_block(job, (flow_block){BLOCK_LATCH, .region = id}, loop->sink);
        loop->whole = add_block(job, (flow_block){BLOCK_LOOP, .region = loop->parent, .inner = id}, 0);
    }
}

// The block of a region that stands for a target.
static uint32_t aim(nester *job, uint32_t region, uint32_t target) {
    uint32_t home = block_of(job, target)->region;
    const flow_region *around = region_of(job, home);
    bool is_head = home && around->head == target;
    if (home == region)
        return is_head ? around->latch : target;
    if (is_head && around->parent == region)
        return around->whole;
    flow_region *loop = region_of(job, region);
    uint32_t beyond = aim(job, loop->parent, target);
    for (uint32_t i = 0; i < loop->exits.count; i++)
        if (block_of(job, loop->whole)->edges.items[i].to == beyond)
            return loop->exits.items[i];
    uint32_t exit = add_block(job, (flow_block){BLOCK_EXIT, .region = region}, loop->sink);
    LIST_ADD(job->memory, loop->exits, exit);
    LIST_ADD(job->memory, block_of(job, loop->whole)->edges, (flow_edge){beyond, EDGE_ALWAYS});
    return exit;
}

static void add_member(nester *job, uint32_t id) {
    flow_block *block = block_of(job, id);
    block->order = LIST_ADD(job->memory, region_of(job, block->region)->members, id);
}

static void find_joins(nester *job, const flow_region *region) {
    for (uint32_t at = region->members.count - 1; at-- > 0;) {
        flow_block *block = block_of(job, region->members.items[at]);
        block->joins_at = block->edges.count ? block->edges.items[0].to : region->sink;
        LIST_EACH(edge, block->edges) {
            for (uint32_t other = edge->to; other != block->joins_at;) {
                uint32_t *earlier = block_of(job, other)->order < block_of(job, block->joins_at)->order
                                        ? &other
                                        : &block->joins_at;
                *earlier = block_of(job, *earlier)->joins_at;
            }
        }
    }
}

bool flow_nest(arena *memory, flow *made) {
    nester job = {.memory = memory, .made = made, .visits = ARENA_NEW(memory, block_visit, made->blocks.count)};
    LIST_ADD(memory, made->regions, (flow_region){.head = FLOW_START, .sink = FLOW_END});
    search(&job);
    LIST_EACH(id, job.finished)
    if (!gather_loop(&job, *id))
        return false;
    frame_loops(&job);
    for (uint32_t at = job.finished.count; at-- > 0;) {
        uint32_t id = job.finished.items[at], region = block_of(&job, id)->region;
        if (region && region_of(&job, region)->head == id)
            add_member(&job, region_of(&job, region)->whole);
        add_member(&job, id);
        LIST_EACH(edge, block_of(&job, id)->edges)
        edge->to = aim(&job, region, edge->to);
    }
    LIST_EACH(region, made->regions) {
        LIST_EACH(exit, region->exits)
        add_member(&job, *exit);
        if (region->latch)
            add_member(&job, region->latch);
        add_member(&job, region->sink);
        find_joins(&job, region);
    }
    return true;
}
