// Recognises what people put in a formula's `index` in place of one expression.
#ifndef GRIDLENS_PTX_SOURCE_INDEX_H
#define GRIDLENS_PTX_SOURCE_INDEX_H

#include "ptx/source/text.h"

// Refuses an index such as `row, column`, which would compile and mean only its last part.
bool code_index_check(const code_text *index, problem *fault);

// For an index that does not compile. If it holds statements, adds a clause that says so and what to change.
bool code_index_explain(const code_text *index, problem *fault);

#endif
