// What PTX has lost of a source's variables: which can change before the launch, and the elements of shared
// arrays.
#ifndef GRIDLENS_PTX_SOURCE_VARIABLES_H
#define GRIDLENS_PTX_SOURCE_VARIABLES_H

#include "ptx/source/unit.h"

// Sets the result's `text`, and the notes on the variables in it.
bool compiler_variables_read(const code_unit *unit, compiled_code *result, problem *fault);

// Gives the next declaration of a name after `last`, which is NULL at first. Gives NULL at the end.
const compiler_variable *compiler_variables_next(const compiled_code *notes, const char *name,
                                                 const compiler_variable *last);

#endif
