// graph_apply: makes an operation, or finds something simpler that gives the same. 32-bit arithmetic keeps the
// order that the user wrote, so that a wraparound can be put on its line.
#include "ptx/graph.h"

#define NO_SIMPLER UINT32_MAX

static bool is_commutative(unsigned code) {
    return code == OP_EQ || code == OP_NE || (code >= OP_ADD && code <= OP_XOR);
}

static bool is_negation(const program_node *node, node_id of) {
    return node->code == OP_XOR && node->bits == 1 && node->in[0] == of && node->in[1] == NODE_TRUE;
}

static bool are_opposite(const graph *g, node_id a, node_id b) {
    const program_node *first = graph_at(g, a), *second = graph_at(g, b);
    return is_negation(first, b) || is_negation(second, a) ||
           (first->code <= OP_GE_S && first->code == (second->code ^ 1) && first->bits == second->bits &&
            first->in[0] == second->in[0] && first->in[1] == second->in[1]);
}

// `code` is AND or OR.
static node_id absorb(const graph *g, unsigned code, node_id a, node_id b) {
    const program_node *inner = graph_at(g, a);
    if (are_opposite(g, a, b))
        return code == OP_OR;
    if (inner->code != OP_AND && inner->code != OP_OR)
        return NO_SIMPLER;
    if (inner->in[0] == b || inner->in[1] == b)
        return inner->code == code ? a : b;
    if (inner->code == code && inner->bits == 1 &&
        (are_opposite(g, inner->in[0], b) || are_opposite(g, inner->in[1], b)))
        return code == OP_OR;
    return NO_SIMPLER;
}

static node_id negate(graph *g, node_id a) {
    program_node inner = *graph_at(g, a);
    if (is_negation(&inner, inner.in[0]))
        return inner.in[0];
    return inner.code > OP_GE_S ? NO_SIMPLER
                                : graph_op(g, inner.code ^ 1U, inner.bits, inner.in[0], inner.in[1]);
}

// Takes the low or the high part of a word that was packed at this bit.
static node_id unpack(const graph *g, node_id packed, uint64_t shift, bool wants_high) {
    const program_node *both = graph_at(g, packed);
    for (int turn = 0; turn < 2 && both->code == OP_OR && both->bits == 64; turn++) {
        const program_node *high = graph_at(g, both->in[turn]);
        node_id low = both->in[1 - turn];
        if (high->code == OP_SHL && high->bits == 64 && graph_is_constant(g, high->in[1]) &&
            graph_at(g, high->in[1])->value == shift && graph_at(g, low)->width <= shift &&
            graph_at(g, high->in[0])->width + shift <= 64)
            return wants_high ? high->in[0] : low;
    }
    return NO_SIMPLER;
}

static node_id with_constant(graph *g, unsigned code, unsigned bits, node_id a, node_id b) {
    uint64_t value = graph_at(g, b)->value, possible = bits_mask(graph_at(g, a)->width);
    switch (code) {
    case OP_EQ:
    case OP_NE:
        if (value > possible)
            return code == OP_NE;
        return possible > 1 ? NO_SIMPLER : (code == OP_EQ) == (value == 1) ? a : graph_not(g, a);
    case OP_AND:
        return !(value & possible) ? NODE_FALSE : (value & possible) == possible ? a : NO_SIMPLER;
    case OP_OR:
        return !value ? a : (value & possible) == possible ? b : NO_SIMPLER;
    case OP_XOR:
        return !value ? a : bits == 1 ? negate(g, a) : NO_SIMPLER;
    case OP_SUB:
        return !value ? a : bits == 64 ? graph_by(g, OP_ADD, 64, a, 0 - value) : NO_SIMPLER;
    case OP_ADD:
    case OP_SHL:
    case OP_SHR_S:
        return value ? NO_SIMPLER : a;
    case OP_SHR_U:
        return !value ? a : value >= graph_at(g, a)->width ? NODE_FALSE : unpack(g, a, value, true);
    case OP_MUL:
        return value == 0 ? NODE_FALSE : value == 1 ? a : NO_SIMPLER;
    case OP_DIV_U:
        return bits_count(value) == 1 ? graph_by(g, OP_SHR_U, bits, a, (uint64_t)bits_trailing_zeros(value))
                                      : NO_SIMPLER;
    default:
        return NO_SIMPLER;
    }
}

// Moves constants to the outside of a sum of addresses, where a buffer's base cancels.
static node_id gather_constants(graph *g, node_id a, node_id b) {
    program_node inner = *graph_at(g, a);
    if (inner.code != OP_ADD || inner.bits != 64 || !graph_is_constant(g, inner.in[1]))
        return NO_SIMPLER;
    if (graph_is_constant(g, b))
        return graph_op(g, OP_ADD, 64, inner.in[0], graph_op(g, OP_ADD, 64, inner.in[1], b));
    return graph_op(g, OP_ADD, 64, graph_op(g, OP_ADD, 64, inner.in[0], b), inner.in[1]);
}

static node_id simplify_select(graph *g, node_id condition, node_id yes, node_id no) {
    if (graph_is_constant(g, condition) || yes == no)
        return condition == NODE_FALSE ? no : yes;
    if (graph_at(g, yes)->width > 1 || graph_at(g, no)->width > 1)
        return NO_SIMPLER;
    if (no == NODE_FALSE || yes == NODE_TRUE)
        return no == NODE_FALSE ? graph_and(g, condition, yes) : graph_or(g, condition, no);
    if (yes == NODE_FALSE || no == NODE_TRUE)
        return graph_select(g, graph_not(g, condition), no, yes);
    return NO_SIMPLER;
}

static node_id simplify(graph *g, unsigned code, unsigned bits, node_id a, node_id b, node_id c) {
    unsigned width = graph_at(g, a)->width;
    if (code == OP_SELECT)
        return simplify_select(g, a, b, c);
    if ((code == OP_NARROW && width <= bits) || (code == OP_WIDEN_U && (bits != 32 || width < 32)) ||
        (code == OP_WIDEN_S && (width < bits || bits == 64)) || (a == b && (code == OP_AND || code == OP_OR)))
        return a;
    if (code == OP_NARROW)
        return unpack(g, a, bits, false);
    if (a == b && (code <= OP_GE_S || code == OP_XOR || code == OP_SUB))
        return code == OP_EQ || code == OP_GE_U || code == OP_GE_S;
    node_id simpler = graph_is_constant(g, b) ? with_constant(g, code, bits, a, b) : NO_SIMPLER;
    for (int turn = 0; turn < 2 && simpler == NO_SIMPLER; turn++) {
        if (code == OP_ADD && bits == 64)
            simpler = gather_constants(g, turn ? b : a, turn ? a : b);
        else if (code == OP_AND || code == OP_OR)
            simpler = absorb(g, code, turn ? b : a, turn ? a : b);
    }
    return simpler;
}

static unsigned width_of(const graph *g, unsigned code, unsigned bits, node_id a, node_id b, node_id c) {
    unsigned first = graph_at(g, a)->width, second = graph_at(g, b)->width;
    switch (code) {
    case OP_AND:
        return MIN(first, second);
    case OP_OR:
    case OP_XOR:
        return MAX(first, second);
    case OP_SELECT:
        return MAX(second, graph_at(g, c)->width);
    case OP_WIDEN_S:
    case OP_FLOAT_TO_S:
    case OP_FLOAT_TO_U:
        return 64;
    default:
        return operation_is_comparison(code) ? 1 : bits;
    }
}

node_id graph_apply(graph *g, unsigned code, unsigned bits, node_id a, node_id b, node_id c) {
    if (graph_is_constant(g, a) && graph_is_constant(g, b) && graph_is_constant(g, c))
        return graph_constant(g, operation_apply(code, bits, graph_at(g, a)->value, graph_at(g, b)->value,
                                                 graph_at(g, c)->value));
    if (is_commutative(code) && (graph_is_constant(g, a) || (a > b && !graph_is_constant(g, b))))
        return graph_apply(g, code, bits, b, a, c);
    unsigned width = width_of(g, code, bits, a, b, c);
    if (code >= OP_AND && code <= OP_XOR && width == 1 && graph_at(g, a)->width == graph_at(g, b)->width)
        bits = 1;
    node_id simpler = simplify(g, code, bits, a, b, c);
    if (simpler != NO_SIMPLER)
        return simpler;
    return graph_pure(g, (program_node){(uint8_t)code, (uint8_t)bits, (uint8_t)width, .in = {a, b, c}});
}
