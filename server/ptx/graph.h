// Builds a program's nodes. Equal nodes are made once, and what can be worked out at once is.
#ifndef GRIDLENS_PTX_GRAPH_H
#define GRIDLENS_PTX_GRAPH_H

#include "ptx/program.h"

typedef uint32_t node_id;

// Starts zeroed but for `code` and `scratch`.
typedef struct {
    program *code;
    arena *scratch;
    node_id *table;
    uint32_t table_size;
    uint32_t loop, line; // of the nodes that are added now
} graph;

// Drops the program's nodes, loops and sites.
void graph_start(graph *g);

// Refuses code that is too large to follow.
_Noreturn void graph_refuse(arena *memory);

// Valid until a node is added.
static inline program_node *graph_at(const graph *g, node_id id) {
    return &g->code->nodes.items[id];
}

static inline bool graph_is_constant(const graph *g, node_id id) {
    return graph_at(g, id)->code == NODE_CONSTANT;
}

// A node whose result depends on its operands alone. It is not simplified.
node_id graph_pure(graph *g, program_node wanted);

// A node that must run just here.
node_id graph_effect(graph *g, program_node wanted);

node_id graph_constant(graph *g, uint64_t value);
node_id graph_leaf(graph *g, unsigned code, unsigned bits, uint64_t value);
node_id graph_apply(graph *g, unsigned code, unsigned bits, node_id a, node_id b, node_id c);

static inline node_id graph_op(graph *g, unsigned code, unsigned bits, node_id a, node_id b) {
    return graph_apply(g, code, bits, a, b, NODE_FALSE);
}

// With a constant as the second operand.
static inline node_id graph_by(graph *g, unsigned code, unsigned bits, node_id a, uint64_t b) {
    return graph_op(g, code, bits, a, graph_constant(g, b));
}

static inline node_id graph_select(graph *g, node_id condition, node_id yes, node_id no) {
    return graph_apply(g, OP_SELECT, 64, condition, yes, no);
}

static inline node_id graph_not(graph *g, node_id a) {
    return graph_op(g, OP_XOR, 1, a, NODE_TRUE);
}

static inline node_id graph_and(graph *g, node_id a, node_id b) {
    return graph_op(g, OP_AND, 1, a, b);
}

static inline node_id graph_or(graph *g, node_id a, node_id b) {
    return graph_op(g, OP_OR, 1, a, b);
}

// Does nothing if no thread can reach the site.
void graph_site(graph *g, program_site site, node_id offset, node_id may, node_id sure, node_id epochs);

// A loop is opened, given variables and a body, assigned its variables' next values, and closed. A variable
// starts as a node from outside the loop, and may be read after it only through graph_result.
void graph_open_loop(graph *g);
node_id graph_variable(graph *g, node_id first, unsigned bits);
void graph_assign(graph *g, node_id variable, node_id next);
void graph_close_loop(graph *g, node_id goes_on, uint32_t line, bool is_library);
node_id graph_result(graph *g, node_id variable);

// Works out what is said of the finished program: what varies, what is aligned, grains and steps.
void graph_finish(graph *g);

#endif
