// Sizes and lists as people type them: what may surround them, and what to say when they cannot be read.
#ifndef GRIDLENS_JSON_SPELLING_H
#define GRIDLENS_JSON_SPELLING_H

#include "base/problem.h"

void spelling_trim(const char **text, size_t *length);

// Narrows a list to its items, from [4, 2], (4,), {4, 2} or dim3 block(4, 2);
void spelling_unwrap(const char **text, size_t *length);

// Adds to a problem what was typed in place of whole numbers, and the cure if it is a common slip.
void spelling_advise(problem *fault, const char *text);

#endif
