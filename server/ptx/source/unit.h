// One text for NVRTC, put together from a request's fields, and the way back from its lines to theirs.
#ifndef GRIDLENS_PTX_SOURCE_UNIT_H
#define GRIDLENS_PTX_SOURCE_UNIT_H

#include "ptx/compiler.h"
#include "ptx/source/outline.h"

#define UNIT_FORMULA_SYMBOL "gridlens_formula"
#define UNIT_FORMULA_BUFFER "__gridlens_out"
#define UNIT_PARAMETERS_NAME "gridlens/parameters" // a file with a line for each of a formula's parameters

// Starts zeroed.
typedef struct {
    code_text body;       // `source`, or a formula's `code`
    code_text tail;       // `kernel`, or a formula's `index`
    code_outline outline; // of a source
    const compiler_parameter *parameters;
    size_t parameter_count;
    const char *before_index; // on its line
    uint64_t index_line;      // 0 unless it is a formula
    buffer text;
    buffer name;       // `kernel` on one line
    buffer expression; // the same with its namespace, for the compiler. Empty if it is a symbol
} code_unit;

typedef struct {
    const char *pointer;
    const code_text *text;
    size_t offset;
} unit_place;

// The unit borrows the parameters. The caller frees it even after a failure.
bool code_unit_of_formula(code_unit *unit, const char *code, const char *index,
                          const compiler_parameter *parameters, size_t count, problem *fault);
bool code_unit_of_kernel(code_unit *unit, const char *source, const char *kernel, problem *fault);
void code_unit_free(code_unit *unit);

// Takes a line of COMPILER_SOURCE_NAME and a column in bytes. Line 0 is the end.
unit_place code_unit_place(const code_unit *unit, uint64_t line, uint64_t column);

#endif
