// Instructions of integer arithmetic, and those that move and compare.
#include "ptx/translate/instruction.h"

static value operand(const instruction *op, unsigned which) {
    return instruction_read(op, which, op->bits);
}

static value is_below(const instruction *op, value a, value b) {
    return value_op(op->t, op->is_signed ? OP_LT_S : OP_LT_U, op->bits, a, b);
}

bool run_move(const instruction *op) {
    const ptx_operand *to = instruction_operand(op, 0);
    if (instruction_has(op, "v2") || instruction_has(op, "v4"))
        return false;
    value whole = operand(op, 1);
    if (to->kind != OPERAND_VECTOR)
        return instruction_set(op, whole);
    for (uint32_t i = 0; i < to->count && to->count <= op->bits; i++)
        operand_write(op->t, &to->items[i],
                      value_field(op->t, whole, i * (op->bits / to->count), op->bits / to->count));
    return to->count <= op->bits;
}

bool run_binary(const instruction *op) {
    return instruction_set(op, value_op(op->t, op->code, op->bits, operand(op, 1), operand(op, 2)));
}

bool run_add(const instruction *op) {
    const ptx_operand *more = instruction_operand(op, 2);
    if (op->bits != 64 || more->kind != OPERAND_INTEGER)
        return run_binary(op);
    return instruction_set(op, object_settle(op->t, operand(op, 1), more->value, false));
}

static value negative(const instruction *op, value a) {
    return value_op(op->t, OP_SUB, op->bits, value_of(NODE_FALSE), a);
}

bool run_negate(const instruction *op) {
    value a = operand(op, 1);
    return instruction_set(op, op->type.kind == 'f' ? real_negate(op->t, a, op->bits) : negative(op, a));
}

bool run_absolute(const instruction *op) {
    value a = operand(op, 1);
    if (op->type.kind == 'f')
        return instruction_set(op, real_absolute(op->t, a, op->bits));
    return instruction_set(op, value_select(op->t, is_below(op, a, value_of(NODE_FALSE)), negative(op, a), a));
}

static value high_product(const instruction *op, value a, value b) {
    translator *t = op->t;
    value high = value_op(t, OP_MUL_HIGH, 64, a, b);
    for (int turn = 0; op->is_signed && turn < 2; turn++)
        high = value_op(t, OP_SUB, 64, high,
                        value_op(t, OP_AND, 64, value_by(t, OP_SHR_S, 64, turn ? a : b, 63), turn ? b : a));
    return high;
}

bool run_multiply(const instruction *op) {
    translator *t = op->t;
    bool is_short = strstr(op->text->opcode, "24."), is_high = instruction_has(op, "hi"),
         is_wide = instruction_has(op, "wide");
    unsigned from = is_short ? 24 : op->bits, bits = is_wide ? 2 * op->bits : op->bits;
    unsigned working = is_high ? 64 : bits;
    if (bits > 64)
        return false;
    value a = value_resize(t, instruction_read(op, 1, from), from, working, op->is_signed);
    value b = value_resize(t, instruction_read(op, 2, from), from, working, op->is_signed);
    value product = is_high && bits == 64 ? high_product(op, a, b) : value_op(t, OP_MUL, working, a, b);
    if (is_high && bits < 64)
        product = value_field(t, product, is_short ? 16 : bits, bits);
    return instruction_set(
        op, op->code == OP_ADD ? value_op(t, OP_ADD, bits, product, instruction_read(op, 3, bits)) : product);
}

// A divisor that is unknown says nothing about indexing, so it is no finding.
bool run_divide(const instruction *op) {
    translator *t = op->t;
    value a = operand(op, 1), b = operand(op, 2);
    node_id is_zero = graph_and(t->g, graph_by(t->g, OP_EQ, op->bits, b.node, 0), graph_not(t->g, b.unknown));
    site_add(t, (program_site){.access = {.buffer = PROGRAM_NO_BUFFER, .kind = SITE_DIVISION}}, NODE_FALSE,
             is_zero);
    value quotient = value_op(t, op->is_signed ? OP_DIV_S : OP_DIV_U, op->bits, a, b);
    if (op->code == OP_DIV_U)
        return instruction_set(op, quotient);
    value remainder = value_op(t, OP_SUB, op->bits, a, value_op(t, OP_MUL, op->bits, quotient, b));
    remainder.targets = 0;
    return instruction_set(op, remainder);
}

bool run_extreme(const instruction *op) {
    translator *t = op->t;
    if (op->text->operand_count != 3 || strchr(op->text->opcode, '.') != strrchr(op->text->opcode, '.'))
        return false;
    value a = operand(op, 1), b = operand(op, 2);
    value low = op->code == OP_LT_U ? a : b, high = op->code == OP_LT_U ? b : a;
    if (op->type.kind != 'f')
        return instruction_set(op, value_select(t, is_below(op, low, high), a, b));
    value takes_first =
        value_op(t, OP_OR, 1, value_op(t, OP_FLOAT_LT, op->bits, low, high), real_is_nan(t, b, op->bits));
    return instruction_set(op, value_select(t, takes_first, a, b));
}

bool run_select(const instruction *op) {
    return instruction_set(op, value_select(op->t, instruction_read(op, 3, 1), operand(op, 1), operand(op, 2)));
}

enum { IF_BELOW = 1, IF_EQUAL = 2, IF_ABOVE = 4, IF_UNORDERED = 8 };

static unsigned outcomes_of(const instruction *op) {
    // By the outcomes for which each holds.
    static const char *const names[] = {"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                        "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
    static const char *const unsigned_names[] = {"", "lo", "", "ls", "hi", "", "hs"};
    for (unsigned i = 1; i < COUNT_OF(names); i++)
        if (instruction_has(op, names[i]) ||
            (i < COUNT_OF(unsigned_names) && *unsigned_names[i] && instruction_has(op, unsigned_names[i])))
            return i;
    return 0;
}

static value compare(translator *t, number_type type, unsigned outcomes, value a, value b) {
    bool is_real = type.kind == 'f';
    unsigned below = is_real ? OP_FLOAT_LT : type.kind == 's' ? OP_LT_S : OP_LT_U;
    if (is_real ? outcomes & IF_UNORDERED : bits_count(outcomes & 7) > 1)
        return value_not(t, compare(t, type, ~outcomes & 7, a, b));
    value holds = outcomes & IF_BELOW ? value_op(t, below, type.bits, a, b) : value_of(NODE_FALSE);
    if (outcomes & IF_EQUAL)
        holds = value_op(t, OP_OR, 1, holds, value_op(t, is_real ? OP_FLOAT_EQ : OP_EQ, type.bits, a, b));
    return outcomes & IF_ABOVE ? value_op(t, OP_OR, 1, holds, value_op(t, below, type.bits, b, a)) : holds;
}

bool run_compare(const instruction *op) {
    translator *t = op->t;
    number_type type = op->code == OP_SELECT ? op->source : op->type;
    unsigned outcomes = outcomes_of(op);
    if (!outcomes || !type.kind || instruction_has(op, "ftz"))
        return false;
    value holds =
        compare(t, type, outcomes, instruction_read(op, 1, type.bits), instruction_read(op, 2, type.bits));
    value fails = value_not(t, holds);
    if (op->text->operand_count > 3) {
        unsigned code = instruction_has(op, "and") ? OP_AND : instruction_has(op, "or") ? OP_OR : OP_XOR;
        holds = value_op(t, code, 1, holds, instruction_read(op, 3, 1));
        fails = value_op(t, code, 1, fails, instruction_read(op, 3, 1));
    }
    if (op->code != OP_SELECT)
        return instruction_set_pair(op, holds, fails);
    value truth = value_constant(t, op->type.kind == 'f' ? operation_round(1, op->bits) : bits_mask(op->bits));
    return instruction_set(op, value_select(t, holds, truth, value_of(NODE_FALSE)));
}

bool run_convert(const instruction *op) {
    if (!op->source.kind || op->text->operand_count != 2)
        return false;
    if (op->type.kind == 'f' || op->source.kind == 'f')
        return real_convert(op);
    value result = value_resize(op->t, instruction_read(op, 1, op->source.bits), op->source.bits, op->bits,
                                op->source.kind == 's');
    return instruction_set(op, value_resize(op->t, result, op->bits,
                                            operand_bits(op->t, instruction_operand(op, 0)), op->is_signed));
}
