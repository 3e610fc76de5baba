// Says what to change in users' code, where the compiler's words would leave a beginner stuck.
#ifndef GRIDLENS_PTX_SOURCE_ADVICE_H
#define GRIDLENS_PTX_SOURCE_ADVICE_H

#include "ptx/source/log.h"
#include "ptx/source/unit.h"

// Adds a sentence or two to the detail, if the error at the place is a known kind of mistake.
void compiler_advise(const code_unit *unit, const unit_place *place, log_span words, problem *fault);

// Fails unless the place's line holds a character outside ASCII.
bool compiler_advise_on_character(const unit_place *place, problem *fault);

#define COMPILER_QUOTED_ADVICE                                                                                 \
    "The kernel stands in a string of another program. Send only what is between its quotes."

// Whether the text has a string of Python's or a raw one of C++'s with a kernel in it.
bool compiler_find_quoted_code(const code_text *text);

#endif
