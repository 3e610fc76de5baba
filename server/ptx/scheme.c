// program_of_scheme: the built-in schemes as programs, which need no compiler.
#include "ptx/graph.h"

typedef struct {
    graph builder;
    scheme chosen;
} scheme_job;

static node_id multiply_add(graph *g, node_id a, node_id b, node_id c) {
    return graph_op(g, OP_ADD, 64, graph_op(g, OP_MUL, 64, a, b), c);
}

static node_id input(graph *g, unsigned number) {
    return graph_leaf(g, NODE_INPUT, 64, number);
}

static node_id volume(graph *g, unsigned first) {
    return multiply_add(g, multiply_add(g, input(g, first), input(g, first + 1), 0), input(g, first + 2), 0);
}

static node_id global_index(graph *g, node_id *runs) {
    enum { EXTENT = INPUT_ARGUMENTS + 1, PITCH = EXTENT + 3 };
    node_id at[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        at[axis] = multiply_add(g, graph_leaf(g, NODE_BLOCK, 32, axis), input(g, INPUT_BLOCK + axis),
                                graph_leaf(g, NODE_THREAD, 32, axis));
        *runs = graph_and(g, *runs, graph_op(g, OP_LT_U, 64, at[axis], input(g, EXTENT + axis)));
    }
    return multiply_add(g, multiply_add(g, at[2], input(g, EXTENT + 1), at[1]), input(g, PITCH), at[0]);
}

static void build(void *context) {
    scheme_job *job = context;
    graph *g = &job->builder;
    graph_start(g);
    LIST_ADD(g->scratch, g->code->buffers, (program_buffer){"index", SPACE_GLOBAL, 1, .is_listed = true});
    node_id runs = NODE_TRUE, index = NODE_FALSE, slot = graph_leaf(g, NODE_THREAD, 32, 3);
    for (unsigned axis = 3; axis-- > 0;)
        index = multiply_add(g, index, input(g, INPUT_GRID + axis), graph_leaf(g, NODE_BLOCK, 32, axis));
    if (job->chosen == SCHEME_GLOBAL)
        index = global_index(g, &runs);
    else if (job->chosen == SCHEME_BLOCK_MAJOR)
        index = multiply_add(g, index, volume(g, INPUT_BLOCK), slot);
    else if (job->chosen == SCHEME_THREAD_MAJOR)
        index = multiply_add(g, slot, volume(g, INPUT_GRID), index);
    graph_site(g, (program_site){.access = {.kind = ACCESS_WRITE}}, index, runs, runs, NODE_FALSE);
    graph_finish(g);
}

bool program_of_scheme(program *code, scheme chosen, problem *fault) {
    code->cluster = (axes){1, 1, 1};
    return arena_try(&code->memory, build, &(scheme_job){{.code = code, .scratch = &code->memory}, chosen},
                     fault);
}
