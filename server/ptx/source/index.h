// Recognises what people put in a formula's `index` in place of one expression.
#ifndef GRIDLENS_PTX_SOURCE_INDEX_H
#define GRIDLENS_PTX_SOURCE_INDEX_H

#include "ptx/compiler.h"
#include "ptx/source/text.h"

// Refuses an index that would compile and mean something else: `row, column` only its last part, and Python's
// `i // 32` only its first.
bool code_index_check(const code_text *index, const code_text *code, const compiler_parameter *parameters,
                      size_t count, problem *fault);

// If the index is one declaration, as in `int i = threadIdx.x`, gives the name. Otherwise NULL.
const code_token *code_index_declared_name(const code_text *index);

// For an index that does not compile. If it holds statements, adds a clause that says so and what to change.
bool code_index_explain(const code_text *index, problem *fault);

#endif
