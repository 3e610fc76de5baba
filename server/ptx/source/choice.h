// Says why no one kernel could be chosen from a source, and what there is to choose from.
#ifndef GRIDLENS_PTX_SOURCE_CHOICE_H
#define GRIDLENS_PTX_SOURCE_CHOICE_H

#include "ptx/source/log.h"
#include "ptx/source/unit.h"

// Each returns false.

// Takes the compiler's words about `kernel`.
bool compiler_explain_name(const code_unit *unit, log_span words, problem *fault);

// Asks for `kernel`, or for another symbol there, and lists the choices. `ptx` is what the source compiled to.
bool compiler_ask_for_kernel(const code_unit *unit, const char *ptx, problem *fault);

#endif
