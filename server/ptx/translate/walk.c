// walk_region: takes a region's blocks in order. A block is reached by the threads that took one of the
// branches that decide on it, so threads that an unknown parted are sure again where its sides join.
#include "base/clock.h"
#include "base/limit.h"
#include "ptx/translate/translator.h"

static const flow_block *block_of(const translator *t, uint32_t id) {
    return &t->flow.blocks.items[id];
}

void site_add(translator *t, program_site site, node_id offset, node_id when) {
    graph *g = t->g;
    if (!site.reason.kind && t->at.doubts && site.access.kind < SITE_LOST_READ)
        site.reason = t->reasons.items[t->at.doubts->reason];
    node_id most = graph_by(g, OP_SHL, 64, path_read(&t->at, CELL_MOST_BARRIERS).node, 32);
    graph_site(g, site, offset, graph_and(g, t->at.may, when), graph_and(g, t->at.sure, when),
               graph_op(g, OP_OR, 64, most, path_read(&t->at, CELL_FEWEST_BARRIERS).node));
}

void site_add_unmodelled(translator *t, const char *name) {
    program_site site = {.access = {.buffer = PROGRAM_NO_BUFFER, .kind = SITE_UNMODELLED},
                         .reason = {REASON_OPERATION, t->g->line, name}};
    site_add(t, site, NODE_FALSE, NODE_TRUE);
    t->g->code->has_hidden_order = true;
}

// Threads of this path reach `first`, and all that it must lead to before `end`.
static void reach(translator *t, const path *side, uint32_t first, uint32_t end) {
    for (uint32_t id = first; id != end; id = block_of(t, id)->joins_at) {
        t->blocks[id].may = graph_or(t->g, t->blocks[id].may, side->may);
        t->blocks[id].sure = graph_or(t->g, t->blocks[id].sure, side->sure);
    }
}

static void take_edge(translator *t, const flow_block *block, const flow_edge *edge, path side) {
    if (side.may == NODE_FALSE)
        return;
    reach(t, &side, edge->to, block->joins_at);
    LIST_ADD(t->passing, t->blocks[edge->to].arrivals, side);
}

static void run_guarded(translator *t, const ptx_instruction *instruction) {
    value guard = operand_read(t, &instruction->guard, 1);
    path before = t->at;
    path sides[] = {path_branch(t, &before, value_not(t, guard), FLOW_START),
                    path_branch(t, &before, guard, FLOW_START)};
    t->at = sides[1];
    if (t->at.may != NODE_FALSE)
        instruction_run(t, instruction);
    sides[1] = t->at;
    t->at = sides[0].may == NODE_FALSE ? sides[1] : path_merge(t, sides, 2, FLOW_START);
    t->at.may = before.may;
    t->at.sure = before.sure;
    t->at.doubts = before.doubts;
}

static value condition_of(translator *t, const flow_block *block, const flow_edge *edge) {
    if (edge->when >= 0)
        return value_by(t, OP_EQ, 32, operand_read(t, &block->ending->operands[0], 32), (uint64_t)edge->when);
    value guard = operand_read(t, &block->ending->guard, 1);
    return edge->when == EDGE_GUARDED ? guard : value_not(t, guard);
}

static void watch_branch(translator *t, const flow_edge *edge, value condition) {
    graph *g = t->g;
    loop_watch *watch = t->watch;
    if (!watch || t->at.doubts != watch->doubts || graph_at(g, condition.node)->loop != g->loop)
        return;
    node_id *seen = block_of(t, edge->to)->kind == BLOCK_EXIT ? &watch->sighted : &watch->hinted;
    *seen = graph_or(g, *seen, graph_and(g, t->at.may, graph_not(g, condition.unknown)));
}

static void run_code(translator *t, const flow_block *block) {
    const flow_frame *frame = &t->flow.frames.items[t->frame = block->frame];
    for (uint32_t at = block->first; at < block->end; at++) {
        const ptx_instruction *instruction = &frame->function->instructions.items[at];
        t->g->line = flow_line(frame, at);
        (instruction->guard.kind == OPERAND_NONE ? instruction_run : run_guarded)(t, instruction);
    }
    t->g->line = flow_line(frame, block->end);
    LIST_EACH(edge, block->edges) {
        if (block->edges.count == 1) {
            take_edge(t, block, edge, t->at);
            break;
        }
        value condition = condition_of(t, block, edge);
        watch_branch(t, edge, condition);
        take_edge(t, block, edge, path_branch(t, &t->at, condition, block->joins_at));
    }
}

void walk_region(translator *t, uint32_t region_id, path entry) {
    const flow_region *region = &t->flow.regions.items[region_id];
    reach(t, &entry, region->head, region->sink);
    LIST_ADD(t->passing, t->blocks[region->head].arrivals, entry);
    LIST_EACH(id, region->members) {
        const flow_block *block = block_of(t, *id);
        block_state *state = &t->blocks[*id];
        if (state->arrivals.count == 0 || block->kind == BLOCK_SINK)
            continue;
        if (t->passing->bytes > limit_of(LIMIT_COMPILE_MEMORY) || clock_ms() > t->deadline)
            graph_refuse(t->lasting);
        t->at = path_merge(t, state->arrivals.items, state->arrivals.count, *id);
        t->at.may = state->may;
        t->at.sure = state->sure;
        state->arrivals.items[0] = t->at;
        if (block->kind == BLOCK_CODE)
            run_code(t, block);
        const path *exits =
            block->kind == BLOCK_LOOP ? walk_loop(t, block->inner, t->at, block->joins_at) : NULL;
        for (uint32_t i = 0; exits && i < block->edges.count; i++)
            take_edge(t, block, &block->edges.items[i], exits[i]);
    }
}
