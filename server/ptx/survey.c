// graph_finish: facts about a finished program that hold for every launch.
#include "ptx/graph.h"
#include "ptx/slice.h"

static bool touches_array(const program_node *node) {
    return node->code >= NODE_LOAD && node->code <= NODE_STORE;
}

static bool *flag_of(program_node *node, unsigned leaf) {
    return leaf == NODE_BLOCK ? &node->varies : &node->differs;
}

// Flags what depends on a block's or a thread's position.
static void find_dependent(const graph *g, unsigned leaf) {
    const program *code = g->code;
    bool *arrays = ARENA_NEW(g->scratch, bool, code->arrays.count);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH(node, code->nodes) {
            bool depends = node->code == leaf || (touches_array(node) && arrays[node->value]) ||
                           (node->code == NODE_VARIABLE && *flag_of(graph_at(g, (node_id)node->value), leaf));
            for (int i = 0; i < NODE_OPERANDS; i++)
                depends |= *flag_of(graph_at(g, node->in[i]), leaf);
            changed |= depends && !*flag_of(node, leaf);
            *flag_of(node, leaf) = depends;
            if (depends && node->code == NODE_STORE)
                arrays[node->value] = true;
        }
    }
}

// How many of a node's lowest bits are always 0.
static unsigned low_zeros(const graph *g, const program_node *node, const uint8_t *zeros) {
    unsigned a = zeros[node->in[0]], b = zeros[node->in[1]];
    switch (node->code) {
    case NODE_CONSTANT:
        return node->value ? (unsigned)bits_trailing_zeros(node->value) : 64;
    case NODE_VARIABLE:
        return MIN(a, zeros[graph_at(g, (node_id)node->value)->in[1]]);
    case NODE_COPY:
    case OP_NARROW:
    case OP_WIDEN_U:
    case OP_WIDEN_S:
        return a;
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_XOR:
        return MIN(a, b);
    case OP_AND:
        return MAX(a, b);
    case OP_MUL:
        return a + b;
    case OP_SHL:
        return a + (graph_is_constant(g, node->in[1]) ? (unsigned)MIN(graph_at(g, node->in[1])->value, 64) : 0);
    case OP_SELECT:
        return MIN(b, zeros[node->in[2]]);
    default:
        return 0;
    }
}

static void find_aligned(const graph *g) {
    enum { ENOUGH = 5 }; // for the widest access
    const program *code = g->code;
    uint8_t *zeros = memset(ARENA_NEW(g->scratch, uint8_t, code->nodes.count), ENOUGH, code->nodes.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (node_id id = 0; id < code->nodes.count; id++) {
            unsigned found = low_zeros(g, graph_at(g, id), zeros);
            changed |= found < zeros[id];
            zeros[id] = (uint8_t)MIN(found, zeros[id]);
        }
    }
    LIST_EACH(node, code->nodes)
    node->low_zeros = zeros[node - code->nodes.items];
    LIST_EACH(site, code->sites)
    site->is_aligned = zeros[graph_at(g, site->node)->in[SITE_OFFSET]] >= site->access.width;
}

// What the subscripts in a sum of addresses are multiplied by, or 0 if there are none.
static uint64_t stride_of(const graph *g, node_id id, int depth) {
    const program_node *node = graph_at(g, id), *factor = graph_at(g, node->in[1]);
    if (node->code == OP_ADD && node->bits == 64 && depth > 0)
        return greatest_common_divisor(stride_of(g, node->in[0], depth - 1),
                                       stride_of(g, node->in[1], depth - 1));
    if (node->code == OP_WIDEN_S || node->code == OP_WIDEN_U)
        return 1;
    if (node->bits != 64 || factor->code != NODE_CONSTANT)
        return 0;
    return node->code == OP_MUL ? factor->value : node->code == OP_SHL ? 1ULL << factor->value % 64 : 0;
}

static void infer_elements(const graph *g) {
    enum { DEEPEST_SUM = 6, LARGEST_ITEM = 64 }; // anything larger is taken for a row
    program *code = g->code;
    uint64_t *strides = ARENA_NEW(g->scratch, uint64_t, code->buffers.count);
    LIST_EACH(site, code->sites)
    if (site_is_access(site))
        strides[site->access.buffer] = greatest_common_divisor(
            strides[site->access.buffer], stride_of(g, site_node(code, site)->in[SITE_OFFSET], DEEPEST_SUM));
    LIST_EACH(memory, code->buffers) {
        uint64_t stride = strides[memory - code->buffers.items];
        if (memory->infers_element && stride > 0 && stride <= LARGEST_ITEM && memory->bytes % stride == 0)
            memory->element_bytes = stride;
    }
}

static void find_grains(program *code) {
    LIST_EACH(memory, code->buffers)
    memory->write_grain = memory->claim_grain = (uint8_t)bits_trailing_zeros(memory->element_bytes);
    LIST_EACH(site, code->sites) {
        if (!site_is_access(site))
            continue;
        program_buffer *memory = &code->buffers.items[site->access.buffer];
        memory->kinds |= (uint8_t)(1 << site->access.kind);
        memory->claim_grain = MIN(memory->claim_grain, site->access.width);
        if (site->access.kind != ACCESS_READ)
            memory->write_grain = MIN(memory->write_grain, site->access.width);
    }
}

// A step is one node that some site needs.
static void count_steps(const graph *g) {
    const program *code = g->code;
    bool *wanted = memset(ARENA_NEW(g->scratch, bool, code->sites.count), true, code->sites.count);
    const bool *is_live = slice_find_live(g->scratch, code, wanted, false);
    for (node_id id = 0; id < code->nodes.count; id++) {
        uint32_t loop = graph_at(g, id)->loop;
        if (is_live[id] && loop)
            code->sites.items[graph_at(g, code->loops.items[loop].repeat)->value].steps++;
    }
}

void graph_finish(graph *g) {
    find_dependent(g, NODE_BLOCK);
    find_dependent(g, NODE_THREAD);
    find_aligned(g);
    infer_elements(g);
    find_grains(g->code);
    count_steps(g);
}
