// Blanks what a kernel does not need, so that a whole file compiles with its host code in place.
#ifndef GRIDLENS_PTX_SOURCE_PRUNE_H
#define GRIDLENS_PTX_SOURCE_PRUNE_H

#include "ptx/source/outline.h"

// Keeps the kernels that `kernel` names (all if it is NULL), other device code, and whatever those mention.
bool code_prune(code_text *text, code_outline *outline, const code_text *kernel, problem *fault);

// Blanks the directives that would renumber the user's lines or hide the warnings about subscripts.
void code_prune_directives(code_text *text);

#endif
