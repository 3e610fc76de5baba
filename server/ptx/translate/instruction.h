// One PTX instruction on its way into the graph, and the routines that the table of instructions names.
#ifndef GRIDLENS_PTX_TRANSLATE_INSTRUCTION_H
#define GRIDLENS_PTX_TRANSLATE_INSTRUCTION_H

#include "ptx/translate/translator.h"

typedef struct {
    char kind; // b, u, s or f; p for a predicate; 0 for a type that is not modelled
    unsigned bits;
} number_type;

typedef struct {
    translator *t;
    const ptx_instruction *text;
    number_type type, source; // the first and the second that it names
    unsigned bits;            // of the first
    bool is_signed;
    unsigned code; // from the table
} instruction;

bool instruction_has(const instruction *op, const char *modifier);

// An operand that is missing reads as unknown.
const ptx_operand *instruction_operand(const instruction *op, unsigned which);
value instruction_read(const instruction *op, unsigned which, unsigned bits);

// Each gives true, so that a routine can end with it. The second sets a pair.
bool instruction_set(const instruction *op, value result);
bool instruction_set_pair(const instruction *op, value first, value second);

// Each gives false for a form that it does not model, whose results then become unknown.
#define INSTRUCTION_ROUTINES(X)                                                                                \
    X(move)                                                                                                    \
    X(binary)                                                                                                  \
    X(add) X(negate) X(invert) X(multiply) X(divide) X(extreme) X(absolute) X(shift) X(funnel_shift)           \
        X(count_bits) X(find_bit) X(reverse_bits) X(extract_bits) X(insert_bits) X(permute) X(logic_table)     \
            X(select) X(compare) X(convert) X(copy_sign) X(load) X(store) X(atomic) X(barrier) X(fence)        \
                X(shuffle) X(vote) X(call) X(trap) X(unmodelled) X(test_space)
#define INSTRUCTION_DECLARE(name) bool run_##name(const instruction *op);
INSTRUCTION_ROUTINES(INSTRUCTION_DECLARE)

// For arithmetic on floats.
value real_negate(translator *t, value a, unsigned bits);
value real_absolute(translator *t, value a, unsigned bits);
value real_is_nan(translator *t, value a, unsigned bits);
bool real_convert(const instruction *op);
bool real_arithmetic(const instruction *op, unsigned code);

#endif
