// Instructions by which threads wait for each other or exchange values.
#include "ptx/translate/instruction.h"

static void add_sync(translator *t, unsigned kind, node_id mask) {
    site_add(t, (program_site){.access = {.buffer = PROGRAM_NO_BUFFER, .kind = (uint8_t)kind}}, mask,
             NODE_TRUE);
}

// What follows a barrier follows all before it, however many barriers an unknown has left in doubt.
static void pass_barrier(translator *t) {
    value count = value_by(t, OP_ADD, 32, path_read(&t->at, CELL_MOST_BARRIERS), 1);
    path_write(t, &t->at, CELL_FEWEST_BARRIERS, count);
    path_write(t, &t->at, CELL_MOST_BARRIERS, count);
    add_sync(t, SITE_BARRIER, NODE_FALSE);
}

// The two halves count as one barrier if nothing happens between them.
static void pass_cluster_barrier(const instruction *op) {
    translator *t = op->t;
    program *code = t->g->code;
    if (instruction_has(op, "arrive")) {
        t->sites_at_arrival = instruction_has(op, "relaxed") ? UINT32_MAX : code->sites.count;
    } else if (t->sites_at_arrival == code->sites.count) {
        pass_barrier(t);
        add_sync(t, SITE_CLUSTER_SYNC, NODE_FALSE);
    } else {
        code->has_hidden_order = true;
    }
}

bool run_barrier(const instruction *op) {
    translator *t = op->t;
    bool reduces = instruction_has(op, "red");
    if (instruction_has(op, "warp")) {
        value mask = instruction_read(op, 0, 32);
        t->g->code->has_hidden_order |= mask.unknown != NODE_FALSE;
        add_sync(t, SITE_WARP_SYNC, graph_select(t->g, mask.unknown, NODE_FALSE, mask.node));
    } else if (instruction_has(op, "cluster")) {
        pass_cluster_barrier(op);
    } else if (op->text->operand_count == (reduces ? 3 : 1) && !instruction_has(op, "arrive")) {
        pass_barrier(t);
    } else { // among some of a block's warps
        t->g->code->has_hidden_order = true;
    }
    return !reduces;
}

bool run_fence(const instruction *op) {
    op->t->has_fence = true;
    return true;
}

static node_id across(translator *t, unsigned code, unsigned bits, node_id a, node_id lane) {
    return code == NODE_SHUFFLE && a == NODE_FALSE
               ? a
               : graph_pure(t->g, (program_node){(uint8_t)code, (uint8_t)bits, .in = {a, lane}});
}

// The lane that a shuffle reads, and whether it is in range.
static value source_lane(const instruction *op, value *is_in_range) {
    translator *t = op->t;
    value lane = operand_lane(t), given = instruction_read(op, 2, 5), control = instruction_read(op, 3, 32);
    value segment = value_field(t, control, 8, 5), within = value_by(t, OP_XOR, 32, segment, WARP_LANES - 1);
    value first = value_op(t, OP_AND, 32, lane, segment);
    value bound = value_op(t, OP_OR, 32, first, value_op(t, OP_AND, 32, control, within));
    bool is_up = instruction_has(op, "up");
    value source = instruction_has(op, "idx")
                       ? value_op(t, OP_OR, 32, first, value_op(t, OP_AND, 32, given, within))
                       : value_op(t,
                                  is_up                         ? OP_SUB
                                  : instruction_has(op, "down") ? OP_ADD
                                                                : OP_XOR,
                                  32, lane, given);
    *is_in_range = value_op(t, OP_GE_S, 32, is_up ? source : bound, is_up ? bound : source);
    return value_select(t, *is_in_range, source, lane);
}

bool run_shuffle(const instruction *op) {
    translator *t = op->t;
    graph *g = t->g;
    value is_in_range, lane = source_lane(op, &is_in_range), sent = instruction_read(op, 1, 32);
    node_id is_offered = graph_and(g, t->at.may, graph_not(g, sent.unknown));
    value received = value_of(across(t, NODE_SHUFFLE, 32, sent.node, lane.node));
    received.targets = sent.targets;
    received = value_unless(t, received, graph_not(g, across(t, NODE_SHUFFLE, 1, is_offered, lane.node)),
                            sent.unknown != NODE_FALSE
                                ? sent.reason
                                : reason_for(t, REASON_OPERATION, "a shuffle from an idle lane"));
    return instruction_set_pair(op, value_unless(t, received, lane.unknown, lane.reason), is_in_range);
}

static value ballot(translator *t, node_id holds, value mask) {
    return value_op(t, OP_AND, 32,
                    value_of(across(t, NODE_BALLOT, 32, graph_and(t->g, t->at.may, holds), NODE_FALSE)), mask);
}

bool run_vote(const instruction *op) {
    translator *t = op->t;
    graph *g = t->g;
    value holds = instruction_read(op, 1, 1), mask = instruction_read(op, 2, 32);
    if (holds.unknown == NODE_TRUE)
        return false;
    value yes = ballot(t, holds.node, mask), no = ballot(t, graph_not(g, holds.node), mask);
    value any = value_by(t, OP_NE, 32, yes, 0), all = value_by(t, OP_EQ, 32, no, 0);
    value result = instruction_has(op, "ballot") ? yes : instruction_has(op, "any") ? any : all;
    if (instruction_has(op, "uni"))
        result = value_op(t, OP_OR, 1, all, value_not(t, any));
    node_id is_unsure =
        graph_or(g, holds.unknown, t->at.may == t->at.sure ? NODE_FALSE : graph_not(g, t->at.sure));
    if (is_unsure != NODE_FALSE)
        result = value_unless(t, result, value_by(t, OP_NE, 32, ballot(t, is_unsure, mask), 0).node,
                              holds.unknown != NODE_FALSE ? holds.reason
                              : t->at.doubts              ? t->at.doubts->reason
                                                          : 0);
    return instruction_set(op, result);
}
