// Says why users' code was refused: where, in the compiler's words, and what to change.
#ifndef GRIDLENS_PTX_SOURCE_ERRORS_H
#define GRIDLENS_PTX_SOURCE_ERRORS_H

#include "ptx/compiler_process.h"
#include "ptx/source/unit.h"

// Describes the first error of a job that was rejected. `unit` is NULL for generated code. Returns false.
bool compiler_explain_rejection(const code_unit *unit, const compile_job *job, problem *fault);

#endif
