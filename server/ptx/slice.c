#include "ptx/slice.h"

#define NONE UINT32_MAX

// Lists of nodes, each linked through `next`.
typedef struct {
    uint32_t *first, *next;
} chains;

static chains make_chains(arena *memory, uint32_t lists, uint32_t nodes) {
    return (chains){ARENA_NEW(memory, uint32_t, lists), ARENA_NEW(memory, uint32_t, nodes)};
}

// Adds at the front. Node 0 is never listed.
static void chain_add(chains *all, uint64_t list, uint32_t id) {
    all->next[id] = all->first[list];
    all->first[list] = id;
}

static unsigned operands_of(const program *code, const program_node *node, bool with_epochs) {
    if (node->code != NODE_SITE || with_epochs)
        return NODE_OPERANDS;
    return site_is_private(code, &code->sites.items[node->value]) ? NODE_OPERANDS : SITE_EPOCHS;
}

const bool *slice_find_live(arena *memory, const program *code, const bool *wanted, bool with_epochs) {
    bool *is_live = ARENA_NEW(memory, bool, code->nodes.count);
    uint32_t *pending = ARENA_NEW(memory, uint32_t, code->nodes.count), count = 0;
    chains stores = make_chains(memory, code->arrays.count, code->nodes.count);
    for (uint32_t id = 0; id < code->nodes.count; id++)
        if (code->nodes.items[id].code == NODE_STORE)
            chain_add(&stores, code->nodes.items[id].value, id);
#define NEED(id) (is_live[id] ? 0 : (is_live[id] = true, pending[count++] = (uint32_t)(id)))
    NEED(NODE_FALSE);
    LIST_EACH(site, code->sites)
    if (wanted[site->access.id] || (site_stops_thread(site) && site->access.kind != SITE_STALL))
        NEED(site->node);
    while (count > 0) {
        const program_node *node = &code->nodes.items[pending[--count]];
        for (unsigned i = 0; i < operands_of(code, node, with_epochs); i++)
            NEED(node->in[i]);
        NEED(code->loops.items[node->loop].repeat);
        if (node->code == NODE_REPEAT)
            NEED(code->loops.items[code->loops.items[node->loop].parent].repeat);
        if (node->code == NODE_VARIABLE)
            NEED(node->value);
        if (node->code != NODE_LOAD && node->code != NODE_LACKS)
            continue;
        for (uint32_t *store = &stores.first[node->value]; *store; *store = stores.next[*store])
            NEED(*store);
    }
    return is_live;
}

typedef struct {
    arena *memory;
    slice *made;
    bool with_epochs;
    chains members;    // of each loop: its nodes, with the end of each inner loop
    uint32_t *step_of; // each node. Until registers are given out, operands are steps
    uint32_t *array_starts;
} scheduler;

static uint64_t place_array(scheduler *plan, uint64_t array) {
    uint32_t size = plan->made->code->arrays.items[array];
    if (!plan->array_starts[array])
        plan->array_starts[array] = plan->made->local_bytes += size;
    return (uint64_t)size << 32 | (plan->array_starts[array] - size);
}

static void add_step(scheduler *plan, uint32_t id) {
    slice *made = plan->made;
    const program_node *node = &made->code->nodes.items[id];
    slice_step step = {node->code, node->bits, .line = node->line, .value = node->value};
    for (unsigned i = 0; i < operands_of(made->code, node, plan->with_epochs); i++)
        step.in[i] = plan->step_of[node->in[i]];
    if (node->code >= NODE_LOAD && node->code <= NODE_STORE)
        step.value = place_array(plan, node->value);
    made->has_loops |= node->code == NODE_REPEAT;
    made->crosses_lanes |= node->code == NODE_SHUFFLE || node->code == NODE_BALLOT;
    plan->step_of[id] = LIST_ADD(plan->memory, made->steps, step);
}

static void add_members(scheduler *plan, uint32_t loop, unsigned code) {
    for (uint32_t id = plan->members.first[loop]; id; id = plan->members.next[id])
        if (plan->made->code->nodes.items[id].code == code)
            add_step(plan, id);
}

static void schedule(scheduler *plan, uint32_t loop) {
    slice *made = plan->made;
    for (uint32_t id = plan->members.first[loop]; id; id = plan->members.next[id]) {
        const program_node *node = &made->code->nodes.items[id];
        if (node->code == NODE_REPEAT) {
            add_members(plan, node->loop, NODE_VARIABLE);
            uint32_t start = LIST_ADD(plan->memory, made->steps, (slice_step){.code = NODE_LOOP});
            schedule(plan, node->loop);
            add_members(plan, node->loop, NODE_ASSIGN);
            add_step(plan, id);
            made->steps.items[start].value = plan->step_of[id];
            made->steps.items[plan->step_of[id]].out = start + 1;
        } else if (node->code != NODE_VARIABLE && node->code != NODE_ASSIGN) {
            add_step(plan, id);
        }
    }
}

// The last step that needs each result. What a loop reads from outside is needed to the loop's end.
static uint32_t *find_last_uses(arena *memory, const slice *made) {
    uint32_t *last = ARENA_NEW(memory, uint32_t, made->steps.count);
    uint32_t *open = ARENA_NEW(memory, uint32_t, made->code->loops.count), depth = 0;
    for (uint32_t at = 0; at < made->steps.count; at++) {
        const slice_step *step = &made->steps.items[at];
        last[at] = at < made->fixed_steps ? NONE : at;
        for (int i = 0; i < NODE_OPERANDS; i++) {
            uint32_t source = step->in[i], outer = 0;
            while (last[source] != NONE && outer < depth && open[outer] < source)
                outer++;
            last[source] =
                MAX(last[source], outer < depth ? (uint32_t)made->steps.items[open[outer]].value : at);
        }
        if (step->code == NODE_LOOP)
            open[depth++] = at;
        depth -= step->code == NODE_REPEAT;
    }
    return last;
}

static bool has_result(unsigned code) {
    return code != NODE_ASSIGN && code != NODE_LOOP && code != NODE_REPEAT && code < NODE_STORE;
}

// Registers are reused, so that an interpreter's stay in the cache. A result never shares one with an operand.
static void give_registers(arena *memory, slice *made) {
    slice_step *steps = made->steps.items;
    const uint32_t *last = find_last_uses(memory, made);
    chains ending = make_chains(memory, made->steps.count, made->steps.count);
    uint32_t *spare = ARENA_NEW(memory, uint32_t, made->steps.count), spare_count = 0;
    for (uint32_t at = 0; at < made->steps.count; at++) {
        slice_step *step = &steps[at];
        for (int i = 0; i < NODE_OPERANDS; i++)
            step->in[i] = steps[step->in[i]].out;
        if (has_result(step->code))
            step->out = spare_count ? spare[--spare_count] : made->registers++;
        if (has_result(step->code) && last[at] != NONE)
            chain_add(&ending, last[at], at);
        for (uint32_t done = ending.first[at]; done; done = ending.next[done])
            spare[spare_count++] = steps[done].out;
        if (step->code == NODE_ASSIGN)
            *step = (slice_step){NODE_COPY,     step->bits, step->in[0],
                                 {step->in[1]}, step->line, .is_assignment = true};
        if (step->code == NODE_VARIABLE)
            step->code = NODE_COPY;
    }
}

const slice *slice_make(arena *memory, const program *code, const bool *wanted, bool with_epochs) {
    const bool *is_live = slice_find_live(memory, code, wanted, with_epochs);
    slice *made = ARENA_NEW(memory, slice, 1);
    made->code = code;
    scheduler plan = {memory,
                      made,
                      with_epochs,
                      make_chains(memory, code->loops.count, code->nodes.count),
                      ARENA_NEW(memory, uint32_t, code->nodes.count),
                      ARENA_NEW(memory, uint32_t, code->arrays.count)};
    bool *is_fixed = ARENA_NEW(memory, bool, code->nodes.count);
    for (uint32_t id = 0; id < code->nodes.count; id++) {
        const program_node *node = &code->nodes.items[id];
        is_fixed[id] = is_live[id] && node->code <= NODE_THREAD;
        for (int i = 0; i < NODE_OPERANDS; i++)
            is_fixed[id] &= is_fixed[node->in[i]];
        if (is_fixed[id])
            add_step(&plan, id);
    }
    made->fixed_steps = made->steps.count;
    for (uint32_t id = code->nodes.count; id-- > 0;) {
        const program_node *node = &code->nodes.items[id];
        if (is_live[id] && !is_fixed[id])
            chain_add(&plan.members,
                      node->code == NODE_REPEAT ? code->loops.items[node->loop].parent : node->loop, id);
    }
    schedule(&plan, 0);
    give_registers(memory, made);
    return made;
}
