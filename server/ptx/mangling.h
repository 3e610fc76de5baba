// Finds the name of a variable, a function or a type in the symbol that the Itanium C++ ABI gives it.
#ifndef GRIDLENS_PTX_MANGLING_H
#define GRIDLENS_PTX_MANGLING_H

#include "base/arena.h"

// The unqualified name, in the arena, or else `symbol` itself.
const char *mangling_source_name(arena *memory, const char *symbol);

// The same for a function, without its template arguments.
const char *mangling_function_name(arena *memory, const char *symbol);

#endif
