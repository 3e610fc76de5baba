#include "ptx/graph.h"

enum { MOST_NODES = 1 << 21, FIRST_TABLE_SIZE = 512 };

void graph_refuse(arena *memory) {
    problem_set(memory->fault, PROBLEM_TOO_MUCH_WORK,
                "The code is too large to follow once its calls are inlined. Check a smaller part of it.");
    arena_refuse(memory);
}

void graph_start(graph *g) {
    program *code = g->code;
    code->nodes.count = code->loops.count = code->sites.count = code->arrays.count = code->calls.count = 0;
    code->has_hidden_order = false;
    if (!g->table)
        g->table = ARENA_NEW(g->scratch, node_id, g->table_size = FIRST_TABLE_SIZE);
    memset(g->table, 0, g->table_size * sizeof *g->table);
    g->loop = g->line = 0;
    LIST_ADD(&code->memory, code->loops, (program_loop){0});
    for (uint64_t value = 0; value < 2; value++)
        LIST_ADD(&code->memory, code->nodes, (program_node){NODE_CONSTANT, 64, 1, .value = value});
}

static node_id add(graph *g, program_node wanted) {
    if (g->code->nodes.count == MOST_NODES)
        graph_refuse(g->scratch);
    wanted.line = g->line;
    wanted.width = wanted.width ? wanted.width : wanted.bits;
    return LIST_ADD(&g->code->memory, g->code->nodes, wanted);
}

// The slot that holds an equal node, or the empty one where it belongs.
static node_id *slot_of(const graph *g, const program_node *wanted) {
    uint64_t hash =
        visit_mix(wanted->value + ((uint64_t)wanted->in[2] << 40 | (uint64_t)wanted->code << 8 | wanted->bits),
                  (uint64_t)wanted->in[0] << 32 | (uint64_t)wanted->in[1] << 12);
    for (;; hash++) {
        node_id *slot = &g->table[hash & (g->table_size - 1)];
        const program_node *held = graph_at(g, *slot);
        if (!*slot || (held->code == wanted->code && held->bits == wanted->bits &&
                       held->value == wanted->value && memcmp(held->in, wanted->in, sizeof held->in) == 0))
            return slot;
    }
}

static void grow_table(graph *g) {
    const node_id *old = g->table;
    uint32_t old_size = g->table_size;
    g->table = ARENA_NEW(g->scratch, node_id, g->table_size *= 4);
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *slot_of(g, graph_at(g, old[i])) = old[i];
}

node_id graph_pure(graph *g, program_node wanted) {
    if (2 * g->code->nodes.count >= g->table_size)
        grow_table(g);
    node_id *slot = slot_of(g, &wanted);
    if (*slot)
        return *slot;
    const program_loop *loops = g->code->loops.items;
    for (int i = 0; i < NODE_OPERANDS; i++)
        if (loops[graph_at(g, wanted.in[i])->loop].depth > loops[wanted.loop].depth)
            wanted.loop = graph_at(g, wanted.in[i])->loop;
    return *slot = add(g, wanted);
}

node_id graph_effect(graph *g, program_node wanted) {
    wanted.loop = g->loop;
    return add(g, wanted);
}

node_id graph_constant(graph *g, uint64_t value) {
    if (value < 2)
        return (node_id)value;
    uint8_t width = (uint8_t)(64 - bits_leading_zeros(value));
    return graph_pure(g, (program_node){NODE_CONSTANT, 64, width, .value = value});
}

node_id graph_leaf(graph *g, unsigned code, unsigned bits, uint64_t value) {
    return graph_pure(g, (program_node){(uint8_t)code, (uint8_t)bits, .value = value});
}

void graph_site(graph *g, program_site site, node_id offset, node_id may, node_id sure, node_id epochs) {
    if (may == NODE_FALSE)
        return;
    site.access.id = g->code->sites.count;
    site.line = g->line;
    site.is_sure = may == sure;
    site.node = graph_effect(
        g, (program_node){NODE_SITE, 64, .in = {offset, may, sure, epochs}, .value = site.access.id});
    LIST_ADD(&g->code->memory, g->code->sites, site);
}

void graph_open_loop(graph *g) {
    program *code = g->code;
    g->loop =
        LIST_ADD(&code->memory, code->loops, (program_loop){g->loop, code->loops.items[g->loop].depth + 1, 0});
}

node_id graph_variable(graph *g, node_id first, unsigned bits) {
    return graph_effect(g, (program_node){NODE_VARIABLE, (uint8_t)bits, .in = {first}});
}

// Assignments take effect one by one, so one that reads another variable reads a copy made before them all.
void graph_assign(graph *g, node_id variable, node_id next) {
    if (graph_at(g, next)->code == NODE_VARIABLE)
        next = graph_result(g, next);
    node_id assignment = graph_effect(g, (program_node){NODE_ASSIGN, 64, .in = {variable, next}});
    graph_at(g, variable)->value = assignment;
}

void graph_close_loop(graph *g, node_id goes_on, uint32_t line, bool is_library) {
    program *code = g->code;
    uint32_t id = code->sites.count;
    node_id repeat = graph_effect(g, (program_node){NODE_REPEAT, 64, .in = {goes_on}, .value = id});
    LIST_ADD(&code->memory, code->sites,
             (program_site){{id, PROGRAM_NO_BUFFER, .kind = SITE_STALL},
                            .node = repeat,
                            .line = line,
                            .is_library = is_library});
    code->loops.items[g->loop].repeat = repeat;
    g->loop = code->loops.items[g->loop].parent;
}

node_id graph_result(graph *g, node_id variable) {
    return graph_effect(g, (program_node){NODE_COPY, graph_at(g, variable)->bits, .in = {variable}});
}

void program_free(program *code) {
    arena_free(&code->memory);
}
