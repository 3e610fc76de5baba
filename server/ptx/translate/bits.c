// Instructions that shift, count and rearrange bits.
#include "ptx/translate/instruction.h"

static value unary(const instruction *op, unsigned code, value a) {
    return value_op(op->t, code, op->bits, a, value_of(NODE_FALSE));
}

static value invert(const instruction *op, value a) {
    return value_by(op->t, OP_XOR, op->bits, a, ~0ULL);
}

bool run_invert(const instruction *op) {
    return instruction_set(op, invert(op, instruction_read(op, 1, op->bits)));
}

bool run_shift(const instruction *op) {
    unsigned code = op->code == OP_SHR_U && op->is_signed ? OP_SHR_S : op->code;
    return instruction_set(
        op, value_op(op->t, code, op->bits, instruction_read(op, 1, op->bits), instruction_read(op, 2, 32)));
}

static value at_most(translator *t, value a, uint64_t most) {
    return value_select(t, value_by(t, OP_LT_U, 32, a, most), a, value_constant(t, most));
}

static value read_both(const instruction *op) {
    return value_join(op->t, instruction_read(op, 1, 32), instruction_read(op, 2, 32), 32);
}

bool run_funnel_shift(const instruction *op) {
    translator *t = op->t;
    value count = instruction_read(op, 3, 32);
    count = instruction_has(op, "clamp") ? at_most(t, count, 32) : value_by(t, OP_AND, 32, count, 31);
    bool is_left = instruction_has(op, "l");
    return instruction_set(op,
                           value_field(t, value_op(t, is_left ? OP_SHL : OP_SHR_U, 64, read_both(op), count),
                                       is_left ? 32 : 0, 32));
}

bool run_count_bits(const instruction *op) {
    return instruction_set(op,
                           value_field(op->t, unary(op, op->code, instruction_read(op, 1, op->bits)), 0, 32));
}

bool run_find_bit(const instruction *op) {
    translator *t = op->t;
    value a = instruction_read(op, 1, op->bits);
    if (op->is_signed)
        a = value_op(t, OP_XOR, op->bits, a, value_by(t, OP_SHR_S, op->bits, a, op->bits - 1));
    value zeros = value_field(t, unary(op, OP_LEADING_ZEROS, a), 0, 32);
    value found = instruction_has(op, "shiftamt")
                      ? zeros
                      : value_op(t, OP_SUB, 32, value_constant(t, op->bits - 1), zeros);
    return instruction_set(
        op, value_select(t, value_by(t, OP_EQ, op->bits, a, 0), value_constant(t, UINT32_MAX), found));
}

bool run_reverse_bits(const instruction *op) {
    translator *t = op->t;
    value a = instruction_read(op, 1, op->bits);
    for (unsigned half = 1; half < op->bits; half *= 2) {
        uint64_t lower = ~0ULL / ((1ULL << half) + 1);
        a = value_op(t, OP_OR, op->bits,
                     value_by(t, OP_SHL, op->bits, value_by(t, OP_AND, op->bits, a, lower), half),
                     value_by(t, OP_AND, op->bits, value_by(t, OP_SHR_U, op->bits, a, half), lower));
    }
    return instruction_set(op, a);
}

static value low_mask(const instruction *op, value length) {
    return invert(op, value_op(op->t, OP_SHL, op->bits, value_constant(op->t, bits_mask(op->bits)), length));
}

bool run_extract_bits(const instruction *op) {
    translator *t = op->t;
    value length = instruction_read(op, 3, 8), mask = low_mask(op, length);
    value moved = value_op(t, op->is_signed ? OP_SHR_S : OP_SHR_U, op->bits, instruction_read(op, 1, op->bits),
                           instruction_read(op, 2, 8));
    value field = value_op(t, OP_AND, op->bits, moved, mask);
    if (!op->is_signed)
        return instruction_set(op, field);
    value sign = value_op(t, OP_XOR, op->bits, mask, value_by(t, OP_SHR_U, op->bits, mask, 1));
    return instruction_set(op, value_op(t, OP_SUB, op->bits, value_op(t, OP_XOR, op->bits, field, sign), sign));
}

bool run_insert_bits(const instruction *op) {
    translator *t = op->t;
    value start = instruction_read(op, 3, 8);
    value mask = value_op(t, OP_SHL, op->bits, low_mask(op, instruction_read(op, 4, 8)), start);
    value field = value_op(t, OP_AND, op->bits,
                           value_op(t, OP_SHL, op->bits, instruction_read(op, 1, op->bits), start), mask);
    value rest = value_op(t, OP_AND, op->bits, instruction_read(op, 2, op->bits), invert(op, mask));
    return instruction_set(op, value_op(t, OP_OR, op->bits, field, rest));
}

bool run_permute(const instruction *op) {
    translator *t = op->t;
    if (strcmp(op->text->opcode, "prmt.b32") != 0)
        return false;
    value both = read_both(op), result = value_of(NODE_FALSE);
    for (unsigned i = 0; i < 4; i++) {
        value choice = value_field(t, instruction_read(op, 3, 32), 4 * i, 4);
        value shift = value_by(t, OP_SHL, 32, value_by(t, OP_AND, 32, choice, 7), 3);
        value byte = value_by(t, OP_AND, 64, value_op(t, OP_SHR_U, 64, both, shift), 0xFF);
        byte = value_select(t, value_field(t, choice, 3, 1), value_by(t, OP_SHR_S, 8, byte, 7), byte);
        result = value_join(t, result, byte, 8 * i);
    }
    return instruction_set(op, value_field(t, result, 0, 32));
}

bool run_logic_table(const instruction *op) {
    const ptx_operand *table = instruction_operand(op, 4);
    if (op->text->operand_count != 5 || table->kind != OPERAND_INTEGER)
        return false;
    value result = value_of(NODE_FALSE);
    for (unsigned row = 0; row < 8; row++) {
        value term = value_constant(op->t, table->value >> row & 1 ? bits_mask(op->bits) : 0);
        for (unsigned i = 0; i < 3; i++) {
            value each = instruction_read(op, 1 + i, op->bits);
            term = value_op(op->t, OP_AND, op->bits, term, row >> (2 - i) & 1 ? each : invert(op, each));
        }
        result = value_op(op->t, OP_OR, op->bits, result, term);
    }
    return instruction_set(op, result);
}
