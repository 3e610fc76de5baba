// Lists of names, each ending in NULL: fields, choices and flags.
#ifndef GRIDLENS_BASE_NAMES_H
#define GRIDLENS_BASE_NAMES_H

#include "base/problem.h"

#include <stddef.h>

// Gives the position of the name, or -1.
int names_find(const char *const *names, const char *name);

// The same, in any letter case.
int names_find_choice(const char *const *names, const char *text, size_t length);

// Adds to a problem the name that is nearest to the text, if any is near, and then the whole list. Returns
// false.
bool names_suggest(problem *fault, const char *const *names, const char *text, size_t length);

#endif
