// walk_loop: makes a loop of the graph. Threads that have left it keep stepping with the others, so what they
// take with them is held in variables of its own.
//
// A round is blind if an unknown alone decides whether the loop goes on. Then all that the loop changes becomes
// unknown, which makes the next round stand for all the rest. It runs twice, to show conflicts between rounds.
#include "ptx/translate/translator.h"

// A branch that is known may be the first half of `k < n && x[k] > 0`, which earns so many blind rounds.
enum { PATIENCE = 4096 };

typedef struct {
    translator *t;
    loop_facts *facts;
    path entry, head;
    const path *latch;
    uint32_t variables; // of the varying cells, that this walk began with
    LIST(struct assignment {
        node_id variable;
        node_id next;
    })
    assignments;
    LIST(struct result {
        path *exit;
        uint32_t cell;
        value held;
    })
    results;
    // Of the exit that is being held.
    const path *leaving;
    path *exit;
    node_id has_left;
} looper;

static void assign(looper *job, node_id variable, node_id next) {
    LIST_ADD(job->t->passing, job->assignments, (struct assignment){variable, next});
}

static void open_variables(looper *job) {
    translator *t = job->t;
    job->variables = job->facts->varying.count;
    LIST_EACH(fact, job->facts->varying) {
        value first = path_read(&job->entry, fact->cell);
        unsigned width = MAX(fact->width, graph_at(t->g, first.node)->width);
        value held = {graph_variable(t->g, first.node, width),
                      fact->knowing_varies ? graph_variable(t->g, first.unknown, 1) : first.unknown,
                      targets_join(t, first.targets, fact->targets), fact->reason ? fact->reason : first.reason,
                      0};
        held.clear = held.unknown == NODE_FALSE ? ~0ULL : 0;
        path_write(t, &job->head, fact->cell, held);
    }
}

static void notice_change(void *context, uint32_t cell) {
    looper *job = context;
    node_id node = path_read(&job->head, cell).node;
    const program_node *held = graph_at(job->t->g, node);
    if (held->code == NODE_VARIABLE && held->loop == job->t->g->loop)
        return;
    LIST_ADD(job->t->lasting, job->facts->varying, (varying_cell){.cell = cell});
    job->t->has_learned = true;
}

static void close_variables(looper *job, node_id is_widened) {
    translator *t = job->t;
    path_compare(&job->head, job->latch, notice_change, job);
    for (uint32_t i = 0; i < job->facts->varying.count; i++) {
        varying_cell *fact = &job->facts->varying.items[i];
        value held = path_read(&job->head, fact->cell), next = path_read(job->latch, fact->cell);
        if (fact->cell >= CELL_FIRST_FREE)
            next = value_unless(t, next, is_widened, job->facts->doubt_reason);
        if (i < job->variables)
            assign(job, held.node, next.node);
        if (fact->knowing_varies)
            assign(job, held.unknown, next.unknown);
        t->has_learned |= graph_at(t->g, next.node)->width > graph_at(t->g, held.node)->width ||
                          (!fact->knowing_varies && next.unknown != held.unknown) ||
                          targets_join(t, held.targets, next.targets) != held.targets;
        fact->width = MAX(fact->width, graph_at(t->g, next.node)->width);
        fact->knowing_varies |= next.unknown != held.unknown;
        fact->targets = targets_join(t, fact->targets, next.targets);
        fact->reason = next.unknown != NODE_FALSE && next.reason ? next.reason : fact->reason;
    }
}

static bool is_inside(const translator *t, node_id node) {
    return graph_at(t->g, node)->loop == t->g->loop;
}

static void hold_cell(void *context, uint32_t cell) {
    looper *job = context;
    translator *t = job->t;
    value now = path_read(job->leaving, cell), kept = now;
    if (!is_inside(t, now.node) && !is_inside(t, now.unknown))
        return;
    uint32_t reason = job->facts->doubt_reason;
    kept.node = graph_variable(t->g, NODE_FALSE, graph_at(t->g, now.node)->width);
    bool holds_knowing =
        is_inside(t, now.unknown) || (reason && cell >= CELL_FIRST_FREE && now.unknown != NODE_TRUE);
    kept.unknown = holds_knowing ? graph_variable(t->g, NODE_FALSE, 1) : now.unknown;
    value next = path_choose(t, cell, job->leaving->may, now, job->has_left, kept, reason);
    assign(job, kept.node, next.node);
    if (holds_knowing)
        assign(job, kept.unknown, next.unknown);
    kept.reason = next.reason;
    kept.clear = next.clear;
    LIST_ADD(t->passing, job->results, (struct result){job->exit, cell, kept});
}

static node_id accumulate(looper *job, node_id more) {
    node_id ever = graph_variable(job->t->g, NODE_FALSE, 1);
    assign(job, ever, graph_or(job->t->g, ever, more));
    return ever;
}

static void hold_exit(looper *job, path *leaving, path *exit) {
    job->leaving = leaving;
    job->exit = exit;
    *exit = path_copy(job->t, leaving);
    exit->may = job->has_left = accumulate(job, leaving->may);
    exit->sure = leaving->sure == leaving->may ? exit->may : accumulate(job, leaving->sure);
    path_compare(&job->entry, leaving, hold_cell, job);
}

// The merged path that reached a block, or NULL.
static path *arrival_at(const translator *t, uint32_t block) {
    return t->blocks[block].arrivals.count ? t->blocks[block].arrivals.items : NULL;
}

static void notice_doubt(looper *job, const path *end) {
    if (!end || end->doubts == job->head.doubts || job->facts->doubt_reason)
        return;
    job->facts->doubt_reason = end->doubts->reason;
    job->t->has_learned = true;
}

static void forget_arrays(translator *t, node_id first, node_id when) {
    graph *g = t->g;
    bool *is_done = ARENA_NEW(t->passing, bool, g->code->arrays.count);
    node_id how = graph_select(g, when, graph_constant(g, STORE_MAY_RUN | STORE_UNKNOWN_PLACE), NODE_FALSE);
    for (node_id id = first, end = g->code->nodes.count; id < end; id++) {
        uint64_t array = graph_at(g, id)->value;
        if (graph_at(g, id)->code == NODE_STORE && !is_done[array]) {
            is_done[array] = true;
            graph_effect(g, (program_node){NODE_STORE, 8, .in = {[2] = how}, .value = array});
        }
    }
}

// Gives whether the next round is a widened one, and narrows `goes_on`.
static node_id widen(looper *job, const loop_watch *watch, node_id may_leave, node_id *goes_on) {
    graph *g = job->t->g;
    if (!job->facts->doubt_reason || watch->sighted == watch->active)
        return NODE_FALSE;
    node_id spent = graph_variable(g, NODE_FALSE, 32), limit = graph_constant(g, PATIENCE);
    node_id is_blind = graph_and(g, may_leave, graph_not(g, watch->sighted));
    node_id before = graph_select(
        g, is_blind, graph_select(g, watch->hinted, graph_by(g, OP_ADD, 32, spent, 1), limit), spent);
    node_id next =
        graph_select(g, graph_op(g, OP_GE_U, 32, spent, limit), graph_by(g, OP_ADD, 32, spent, 1), before);
    assign(job, spent, next);
    *goes_on = graph_and(g, *goes_on, graph_by(g, OP_LT_U, 32, next, PATIENCE + 2));
    node_id is_widened = graph_op(g, OP_GE_U, 32, next, limit);
    forget_arrays(job->t, watch->active, graph_and(g, *goes_on, is_widened));
    return is_widened;
}

static node_id result_of(graph *g, uint32_t loop, node_id node) {
    return graph_at(g, node)->loop == loop ? graph_result(g, node) : node;
}

static void close_loop(looper *job, const flow_region *region, node_id goes_on) {
    translator *t = job->t;
    graph *g = t->g;
    LIST_EACH(each, job->assignments)
    graph_assign(g, each->variable, each->next);
    uint32_t loop = g->loop;
    const flow_block *head = &t->flow.blocks.items[region->head];
    const flow_frame *frame = &t->flow.frames.items[head->frame];
    graph_close_loop(g, goes_on, flow_line(frame, head->end), frame->outline->is_library);
    LIST_EACH(each, job->results) {
        each->held.node = result_of(g, loop, each->held.node);
        each->held.unknown = result_of(g, loop, each->held.unknown);
        path_write(t, each->exit, each->cell, each->held);
    }
}

static void release_exit(looper *job, path *exit, bool is_only, uint32_t ends_at) {
    graph *g = job->t->g;
    if (exit->may == NODE_FALSE)
        return;
    bool is_sure = exit->sure == exit->may;
    exit->may = is_only ? job->entry.may : graph_result(g, exit->may);
    exit->sure = is_only ? job->entry.sure : is_sure ? exit->may : graph_result(g, exit->sure);
    exit->doubts = job->entry.doubts;
    if (!is_only && job->facts->doubt_reason)
        path_add_doubt(job->t, exit, ends_at, job->facts->doubt_reason);
}

path *walk_loop(translator *t, uint32_t region_id, path entry, uint32_t ends_at) {
    graph *g = t->g;
    const flow_region *region = &t->flow.regions.items[region_id];
    looper job = {.t = t, .facts = &t->loops[region_id], .entry = entry};
    job.head = path_copy(t, &job.entry);
    graph_open_loop(g);
    bool is_doubtful = job.facts->doubt_reason;
    node_id active = job.head.may = graph_variable(g, entry.may, 1);
    job.head.sure = is_doubtful               ? graph_variable(g, entry.sure, 1)
                    : entry.sure == entry.may ? active
                                              : graph_and(g, active, entry.sure);
    if (is_doubtful)
        path_add_doubt(t, &job.head, FLOW_END, job.facts->doubt_reason);
    open_variables(&job);

    loop_watch watch = {job.head.doubts, active, NODE_FALSE, NODE_FALSE}, *outer = t->watch;
    t->watch = &watch;
    walk_region(t, region_id, path_copy(t, &job.head));
    t->watch = outer;

    path never = {job.head.cells, .doubts = job.head.doubts};
    job.latch = arrival_at(t, region->latch) ? arrival_at(t, region->latch) : &never;
    notice_doubt(&job, job.latch);
    LIST_EACH(id, region->exits)
    notice_doubt(&job, arrival_at(t, *id));
    path *exits = ARENA_NEW(t->passing, path, region->exits.count);
    node_id goes_on = job.latch->may, may_leave = NODE_FALSE;
    for (uint32_t i = 0; i < region->exits.count; i++) {
        path *leaving = arrival_at(t, region->exits.items[i]);
        if (leaving)
            hold_exit(&job, leaving, &exits[i]);
        may_leave = graph_or(g, may_leave, leaving ? leaving->may : NODE_FALSE);
    }
    close_variables(&job, widen(&job, &watch, may_leave, &goes_on));
    assign(&job, active, goes_on);
    if (is_doubtful)
        assign(&job, job.head.sure, job.latch->sure);
    close_loop(&job, region, goes_on);
    for (uint32_t i = 0; i < region->exits.count; i++)
        release_exit(&job, &exits[i], region->exits.count == 1, ends_at);
    return exits;
}
