// Turns the compiler's warnings about constant subscripts into data. The PTX does not show these faults,
// because such a subscript looks like one into the next array.
#ifndef GRIDLENS_PTX_SOURCE_SUBSCRIPTS_H
#define GRIDLENS_PTX_SOURCE_SUBSCRIPTS_H

#include "ptx/source/unit.h"

void compiler_subscripts_read(const code_unit *unit, const char *log, compiled_code *result);

#endif
