// Knows the libraries that only host code uses, which NVRTC lacks or cannot compile.
#ifndef GRIDLENS_PTX_SOURCE_LIBRARIES_H
#define GRIDLENS_PTX_SOURCE_LIBRARIES_H

#include "ptx/source/outline.h"

// Whether a declaration is a `using namespace` of one of them.
bool code_libraries_opens(const code_text *text, const code_outline *outline, const declaration *declared);

// Blanks their #include lines. Thrust's stay if it is needed, because device code can use some of it.
void code_libraries_drop_includes(code_text *text, bool needs_thrust);

#endif
