// Instructions on floats and doubles. Only those that IEEE 754 defines to the bit are modelled.
#include "ptx/translate/instruction.h"

static value unary(translator *t, unsigned code, unsigned bits, value a) {
    return value_op(t, code, bits, a, value_of(NODE_FALSE));
}

value real_negate(translator *t, value a, unsigned bits) {
    return value_by(t, OP_XOR, bits, a, 1ULL << (bits - 1));
}

value real_absolute(translator *t, value a, unsigned bits) {
    return value_by(t, OP_AND, bits, a, bits_mask(bits) >> 1);
}

value real_is_nan(translator *t, value a, unsigned bits) {
    return value_not(t, value_op(t, OP_FLOAT_EQ, bits, a, a));
}

static bool rounds_to_nearest(const instruction *op) {
    static const char *const others[] = {"rz", "rm", "rp", "approx", "full", "ftz"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (instruction_has(op, others[i]))
            return false;
    return true;
}

static value subtract(translator *t, value a, value b, unsigned bits) {
    return value_op(t, OP_FLOAT_ADD, bits, a, real_negate(t, b, bits));
}

// round() is such a sum. The nearest sum's error is exact, and its sign says whether that sum went too far.
static value add_toward_zero(translator *t, value a, value b, unsigned bits) {
    value sum = value_op(t, OP_FLOAT_ADD, bits, a, b), from_b = subtract(t, sum, a, bits);
    value error = value_op(t, OP_FLOAT_ADD, bits, subtract(t, a, subtract(t, sum, from_b, bits), bits),
                           subtract(t, b, from_b, bits));
    value outward = value_op(t, OP_XOR, bits, error, value_by(t, OP_AND, bits, sum, 1ULL << (bits - 1)));
    value too_far = value_op(t, OP_FLOAT_LT, bits, outward, value_of(NODE_FALSE));
    return value_unless(t, value_op(t, OP_SUB, bits, sum, too_far), real_is_nan(t, error, bits).node,
                        reason_for(t, REASON_OPERATION, "the rounding of an infinite sum"));
}

bool real_arithmetic(const instruction *op, unsigned code) {
    translator *t = op->t;
    if (strncmp(op->text->opcode, "add.rz.f", 8) == 0 && !instruction_has(op, "ftz"))
        return instruction_set(op, add_toward_zero(t, instruction_read(op, 1, op->bits),
                                                   instruction_read(op, 2, op->bits), op->bits));
    if (!rounds_to_nearest(op))
        return false;
    value in[3] = {value_of(NODE_FALSE), value_of(NODE_FALSE), value_of(NODE_FALSE)};
    for (unsigned i = 0; i < 3 && i + 1 < op->text->operand_count; i++)
        in[i] = instruction_read(op, i + 1, op->bits);
    if (flow_is_named(op->text, "sub"))
        in[1] = real_negate(t, in[1], op->bits);
    if (flow_is_named(op->text, "rcp")) {
        in[1] = in[0];
        in[0] = value_constant(t, operation_round(1, op->bits));
    }
    return instruction_set(op, value_apply(t, code, op->bits, in[0], in[1], in[2]));
}

bool run_copy_sign(const instruction *op) {
    value sign = value_by(op->t, OP_AND, op->bits, instruction_read(op, 1, op->bits), 1ULL << (op->bits - 1));
    return instruction_set(op, value_op(op->t, OP_OR, op->bits, sign,
                                        real_absolute(op->t, instruction_read(op, 2, op->bits), op->bits)));
}

// A float outside an integer type becomes the nearest value in it. GPUs differ on what a NaN becomes.
static value to_integer(const instruction *op, value real) {
    translator *t = op->t;
    value whole = unary(t, op->is_signed ? OP_FLOAT_TO_S : OP_FLOAT_TO_U, op->source.bits, real);
    if (op->bits < 64) {
        value highest = value_constant(t, bits_mask(op->bits) >> op->is_signed),
              lowest = value_by(t, OP_XOR, 64, highest, ~0ULL);
        whole =
            value_select(t, value_op(t, op->is_signed ? OP_LT_S : OP_LT_U, 64, whole, highest), whole, highest);
        whole = op->is_signed ? value_select(t, value_op(t, OP_LT_S, 64, whole, lowest), lowest, whole) : whole;
    }
    whole = value_field(t, whole, 0, operand_bits(t, instruction_operand(op, 0)));
    return value_unless(t, whole, real_is_nan(t, real, op->source.bits).node,
                        reason_for(t, REASON_OPERATION, "a conversion of NaN"));
}

bool real_convert(const instruction *op) {
    static const char *const roundings[] = {"rni", "rmi", "rpi", "rzi"}; // in the order of their operations
    translator *t = op->t;
    value a = instruction_read(op, 1, op->source.bits);
    if (!rounds_to_nearest(op))
        return false;
    if (op->source.kind != 'f') {
        bool is_signed = op->source.kind == 's';
        return instruction_set(op, unary(t, is_signed ? OP_FLOAT_OF_S : OP_FLOAT_OF_U, op->bits,
                                         value_resize(t, a, op->source.bits, 64, is_signed)));
    }
    for (unsigned i = 0; i < COUNT_OF(roundings); i++)
        if (instruction_has(op, roundings[i]))
            a = unary(t, OP_FLOAT_NEAREST + i, op->source.bits, a);
    if (op->type.kind != 'f')
        return instruction_set(op, to_integer(op, a));
    return instruction_set(op, op->bits == op->source.bits ? a : unary(t, OP_FLOAT_RESIZE, op->bits, a));
}
