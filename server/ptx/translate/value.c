// Operations on values that may be unknown, and may be pointers.
#include "ptx/translate/translator.h"

enum { MOST_SETS = 1 << 20 };

uint32_t reason_for(translator *t, unsigned kind, const char *name) {
    uint64_t key = visit_mix(visit_mix((uint64_t)kind << 32, t->g->line), (uintptr_t)name);
    uint64_t *known = keymap_at(t->lasting, &t->reason_of, key);
    if (!*known)
        *known = LIST_ADD(t->lasting, t->reasons, (program_reason){kind, t->g->line, name});
    return (uint32_t)*known;
}

uint32_t targets_join(translator *t, uint32_t a, uint32_t b) {
    if (!a || !b || a == b)
        return a ? a : b;
    const target_set first = t->sets.items[a], second = t->sets.items[b];
    target_set both = {ARENA_NEW(t->passing, uint32_t, first.count + second.count), 0};
    uint64_t key = ~0ULL;
    for (uint32_t i = 0, j = 0; i < first.count || j < second.count;) {
        uint32_t next = MIN(i < first.count ? first.objects[i] : UINT32_MAX,
                            j < second.count ? second.objects[j] : UINT32_MAX);
        i += i < first.count && first.objects[i] == next;
        j += j < second.count && second.objects[j] == next;
        key = visit_mix(key, both.objects[both.count++] = next);
    }
    uint64_t *known = keymap_at(t->lasting, &t->set_of, key);
    if (!*known) {
        if (t->sets.count == MOST_SETS)
            graph_refuse(t->lasting);
        both.objects = memcpy(ARENA_NEW(t->lasting, uint32_t, both.count), both.objects,
                              both.count * sizeof *both.objects);
        *known = LIST_ADD(t->lasting, t->sets, both);
    }
    return (uint32_t)*known;
}

value value_of(node_id node) {
    return (value){node, NODE_FALSE, .clear = ~0ULL};
}

value value_constant(translator *t, uint64_t number) {
    return value_of(graph_constant(t->g, number));
}

value value_unknown(uint32_t reason) {
    return (value){NODE_FALSE, NODE_TRUE, .reason = reason};
}

// The reason that says more. That a read may leave its buffer is mostly a precaution.
static uint32_t pick_reason(const translator *t, value a, value b) {
    unsigned kind = t->reasons.items[a.reason].kind;
    if (a.unknown == NODE_FALSE || b.unknown == NODE_FALSE || !b.reason)
        return a.unknown == NODE_FALSE ? b.reason : a.reason;
    bool is_weak = kind == REASON_NONE || kind == REASON_OUTSIDE;
    return is_weak || (a.unknown != NODE_TRUE && b.unknown == NODE_TRUE) ? b.reason : a.reason;
}

value value_unless(translator *t, value known, node_id unknown, uint32_t reason) {
    if (unknown == NODE_FALSE)
        return known;
    return (value){known.node, graph_or(t->g, known.unknown, unknown), known.targets,
                   pick_reason(t, known, (value){.unknown = unknown, .reason = reason}), 0};
}

// The bits that are 0 even if the value is unknown.
static uint64_t clear_zeros(const translator *t, value a) {
    const program_node *node = graph_at(t->g, a.node);
    return a.clear & (node->code == NODE_CONSTANT ? ~node->value : ~bits_mask(node->width));
}

// Bit fields and small structs put what is known in one word with what is not.
static uint64_t clear_bits(const translator *t, unsigned code, unsigned bits, value a, value b) {
    uint64_t above = ~bits_mask(bits), shift = graph_at(t->g, b.node)->value;
    bool shifts_by_constant = b.unknown == NODE_FALSE && graph_is_constant(t->g, b.node) && shift < bits;
    switch (code) {
    case OP_AND:
        return above | (a.clear & b.clear) | clear_zeros(t, a) | clear_zeros(t, b);
    case OP_OR:
    case OP_XOR:
        return above | (a.clear & b.clear);
    case OP_NARROW:
    case OP_WIDEN_U:
        return above | a.clear;
    case OP_SHL:
        return above | (shifts_by_constant ? ~(~a.clear << shift) : 0);
    case OP_SHR_U:
        return above | (shifts_by_constant ? ~(~(a.clear | above) >> shift) : 0);
    case OP_WIDEN_S:
    case OP_FLOAT_TO_S:
    case OP_FLOAT_TO_U:
        return 0;
    default:
        return operation_is_comparison(code) ? ~1ULL : above;
    }
}

// One operand of a predicate can settle it.
static node_id logic_unknown(graph *g, unsigned code, value a, value b) {
    node_id a_yields = code == OP_AND ? a.node : graph_not(g, a.node);
    node_id b_yields = code == OP_AND ? b.node : graph_not(g, b.node);
    return graph_or(g, graph_and(g, a.unknown, graph_or(g, b.unknown, b_yields)),
                    graph_and(g, b.unknown, a_yields));
}

value value_apply(translator *t, unsigned code, unsigned bits, value a, value b, value c) {
    graph *g = t->g;
    value result = value_of(graph_apply(g, code, bits, a.node, b.node, c.node));
    bool is_distance =
        code == OP_SUB && a.targets && a.targets == b.targets && t->sets.items[a.targets].count == 1;
    if (!operation_is_comparison(code) && !is_distance)
        result.targets = targets_join(t, a.targets, b.targets);
    node_id unknown = graph_or(g, graph_or(g, a.unknown, b.unknown), c.unknown);
    if (unknown == NODE_FALSE || (result.clear = clear_bits(t, code, bits, a, b)) == ~0ULL)
        return result;
    result.unknown = bits == 1 && (code == OP_AND || code == OP_OR) ? logic_unknown(g, code, a, b) : unknown;
    result.reason = a.unknown == NODE_FALSE && b.unknown == NODE_FALSE ? c.reason : pick_reason(t, a, b);
    return result;
}

value value_op(translator *t, unsigned code, unsigned bits, value a, value b) {
    return value_apply(t, code, bits, a, b, value_of(NODE_FALSE));
}

value value_by(translator *t, unsigned code, unsigned bits, value a, uint64_t b) {
    return value_op(t, code, bits, a, value_constant(t, b & bits_mask(bits)));
}

value value_not(translator *t, value a) {
    return value_by(t, OP_XOR, 1, a, 1);
}

value value_select(translator *t, value condition, value yes, value no) {
    graph *g = t->g;
    if (condition.unknown == NODE_FALSE && graph_is_constant(g, condition.node))
        return condition.node == NODE_FALSE ? no : yes;
    value result = {graph_select(g, condition.node, yes.node, no.node),
                    graph_select(g, condition.node, yes.unknown, no.unknown),
                    targets_join(t, yes.targets, no.targets), pick_reason(t, yes, no), yes.clear & no.clear};
    if (condition.unknown == NODE_FALSE)
        return result;
    node_id differ =
        graph_or(g, graph_or(g, yes.unknown, no.unknown), graph_op(g, OP_NE, 64, yes.node, no.node));
    return value_unless(t, result, graph_and(g, condition.unknown, differ), condition.reason);
}

value value_resize(translator *t, value a, unsigned from, unsigned to, bool is_signed) {
    const value none = value_of(NODE_FALSE);
    if (to > from && (is_signed || to == 64))
        a = value_op(t, is_signed ? OP_WIDEN_S : OP_WIDEN_U, from, a, none);
    return to < 64 ? value_op(t, OP_NARROW, to, a, none) : a;
}

value value_field(translator *t, value a, unsigned first, unsigned bits) {
    return value_resize(t, first ? value_by(t, OP_SHR_U, 64, a, first) : a, 64, bits, false);
}

value value_join(translator *t, value low, value high, unsigned shift) {
    return value_op(t, OP_OR, 64, low, value_by(t, OP_SHL, 64, high, shift));
}
