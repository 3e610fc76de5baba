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
typedef bool instruction_routine(const instruction *op);

// integers.c
instruction_routine run_move, run_binary, run_add, run_negate, run_absolute, run_multiply, run_divide,
    run_extreme, run_select, run_compare, run_convert;
// bits.c
instruction_routine run_invert, run_shift, run_funnel_shift, run_count_bits, run_find_bit, run_reverse_bits,
    run_extract_bits, run_insert_bits, run_permute, run_logic_table;
// memory.c
instruction_routine run_load, run_store, run_atomic, run_test_space, run_unmodelled, run_trap, run_call;
// lanes.c
instruction_routine run_barrier, run_fence, run_shuffle, run_vote;

// reals.c
instruction_routine run_copy_sign;
value real_negate(translator *t, value a, unsigned bits);
value real_absolute(translator *t, value a, unsigned bits);
value real_is_nan(translator *t, value a, unsigned bits);
bool real_convert(const instruction *op);
bool real_arithmetic(const instruction *op, unsigned code);

#endif
