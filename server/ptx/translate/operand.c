// Reads and writes operands: registers, constants, addresses of variables and special registers.
#include "ptx/translate/translator.h"

static frame_state *frame_of(translator *t) {
    frame_state *state = &t->frames[t->frame];
    const flow_frame *frame = &t->flow.frames.items[t->frame];
    uint32_t registers = frame->function->register_bits.count;
    if (state->first_cell)
        return state;
    state->first_cell = cells_take(t, registers);
    // No two calls of a function are in the middle of a block at once, so they can share these.
    value **shared = &t->short_lived[frame->function - t->module->functions.items];
    state->short_lived = *shared = *shared ? *shared : ARENA_NEW(t->lasting, value, registers);
    for (uint32_t i = 0; i < registers; i++)
        state->short_lived[i] = value_unknown(0);
    return state;
}

static value read_register(translator *t, uint32_t id) {
    const frame_state *state = frame_of(t);
    return t->flow.frames.items[t->frame].outline->is_short_lived[id]
               ? state->short_lived[id]
               : path_read(&t->at, state->first_cell + id);
}

static value leaf(translator *t, unsigned code, uint64_t number) {
    return value_of(graph_leaf(t->g, code, 32, number));
}

// Registers that have an axis.
static bool read_position(translator *t, const char *name, size_t length, unsigned axis, value *result) {
    const axes size = t->g->code->cluster;
    value cluster = value_constant(t, axis == 0 ? size.x : axis == 1 ? size.y : size.z);
    value block = leaf(t, NODE_BLOCK, axis), grid = leaf(t, NODE_INPUT, INPUT_GRID + axis);
#define IS(text) (length == sizeof(text) - 1 && memcmp(name, text, length) == 0)
    if (IS("%tid") || IS("%ntid"))
        *result = IS("%tid") ? leaf(t, NODE_THREAD, axis) : leaf(t, NODE_INPUT, INPUT_BLOCK + axis);
    else if (IS("%ctaid") || IS("%nctaid"))
        *result = IS("%ctaid") ? block : grid;
    else if (IS("%clusterid") || IS("%nclusterid"))
        *result = value_op(t, OP_DIV_U, 32, IS("%clusterid") ? block : grid, cluster);
    else if (IS("%cluster_ctaid"))
        *result = value_op(t, OP_SUB, 32, block,
                           value_op(t, OP_MUL, 32, value_op(t, OP_DIV_U, 32, block, cluster), cluster));
    else if (IS("%cluster_nctaid"))
        *result = cluster;
    else
        return false;
    return true;
}

static value cluster_rank(translator *t) {
    const axes size = t->g->code->cluster;
    const uint64_t strides[] = {1, size.x, size.x * size.y};
    value rank = value_of(NODE_FALSE), along = rank;
    for (unsigned axis = 0; axis < 3; axis++) {
        read_position(t, "%cluster_ctaid", strlen("%cluster_ctaid"), axis, &along);
        rank = value_op(t, OP_ADD, 32, rank, value_by(t, OP_MUL, 32, along, strides[axis]));
    }
    return rank;
}

value operand_lane(translator *t) {
    return value_by(t, OP_AND, 32, leaf(t, NODE_THREAD, 3), WARP_LANES - 1);
}

static value read_special(translator *t, const char *name) {
    static const struct {
        const char *name;
        uint32_t first, flipped;
    } lane_masks[] = {{"%lanemask_eq", 1, 0},
                      {"%lanemask_ge", ~0U, 0},
                      {"%lanemask_gt", ~1U, 0},
                      {"%lanemask_lt", ~0U, ~0U},
                      {"%lanemask_le", ~1U, ~0U}};
    const char *dot = strchr(name, '.');
    value result;
    if (dot && dot[1] >= 'x' && dot[1] <= 'z' &&
        read_position(t, name, (size_t)(dot - name), (unsigned)(dot[1] - 'x'), &result))
        return result;
    for (size_t i = 0; i < COUNT_OF(lane_masks); i++)
        if (strcmp(name, lane_masks[i].name) == 0)
            return value_by(t, OP_XOR, 32,
                            value_op(t, OP_SHL, 32, value_constant(t, lane_masks[i].first), operand_lane(t)),
                            lane_masks[i].flipped);
    if (strcmp(name, "%laneid") == 0)
        return operand_lane(t);
    if (strcmp(name, "%dynamic_smem_size") == 0)
        return leaf(t, NODE_INPUT, INPUT_SHARED_BYTES);
    if (strcmp(name, "%cluster_ctarank") == 0)
        return cluster_rank(t);
    if (strcmp(name, "%cluster_nctarank") == 0)
        return value_constant(t, axes_volume(t->g->code->cluster));
    // Cooperative groups find the counter of a grid's barrier through these two.
    if (strcmp(name, "%envreg1") == 0 || strcmp(name, "%envreg2") == 0)
        return value_field(t, object_pointer(t, object_of_grid_barrier(t), 0), name[7] == '1' ? 32 : 0, 32);
    return value_unknown(reason_for(t, REASON_OPERATION, name));
}

static value read_whole(translator *t, const ptx_operand *operand, unsigned bits) {
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return read_register(t, operand->id);
    case OPERAND_INTEGER:
        return value_constant(t, bits == 1 ? operand->value != 0 : operand->value);
    case OPERAND_SINGLE:
        return value_constant(t, bits == 64 ? bits_of_double(bits_to_float((uint32_t)operand->value))
                                            : operand->value);
    case OPERAND_DOUBLE:
        return value_constant(t, bits == 32 ? bits_of_float((float)bits_to_double(operand->value))
                                            : operand->value);
    case OPERAND_SPECIAL:
        return read_special(t, operand->name);
    case OPERAND_VARIABLE:
        return object_pointer(t, object_of_variable(t, operand->id), operand->value);
    case OPERAND_VECTOR: {
        unsigned part = operand->count ? bits / operand->count : 0;
        value packed = part ? operand_read(t, operand->items, part) : value_unknown(0);
        for (uint32_t i = 1; part && i < operand->count; i++)
            packed = value_join(t, packed, operand_read(t, &operand->items[i], part), i * part);
        return packed;
    }
    default:
        return value_unknown(reason_for(t, REASON_POINTER, NULL));
    }
}

value operand_read(translator *t, const ptx_operand *operand, unsigned bits) {
    value result = value_field(t, read_whole(t, operand, bits), 0, bits);
    return operand->is_negated ? value_not(t, value_field(t, result, 0, 1)) : result;
}

unsigned operand_bits(const translator *t, const ptx_operand *operand) {
    const ptx_function *function = t->flow.frames.items[t->frame].function;
    return operand->kind == OPERAND_REGISTER ? MIN(function->register_bits.items[operand->id], 64) : 64;
}

void operand_write(translator *t, const ptx_operand *operand, value result) {
    if (operand->kind != OPERAND_REGISTER)
        return;
    const frame_state *state = frame_of(t);
    if (t->flow.frames.items[t->frame].outline->is_short_lived[operand->id])
        state->short_lived[operand->id] = result;
    else
        path_write(t, &t->at, state->first_cell + operand->id, result);
}
