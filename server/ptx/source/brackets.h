// Finds which bracket closes which, in code whose conditional directives have not been evaluated.
#ifndef GRIDLENS_PTX_SOURCE_BRACKETS_H
#define GRIDLENS_PTX_SOURCE_BRACKETS_H

#include "ptx/source/text.h"

// Sets the code's `partner`s. Where the first branch of an #if opens or closes a bracket for the code around
// it, the other branches are taken to do the same in its place, and their odd brackets get no partner.
void code_brackets_pair(code_text *text);

#endif
