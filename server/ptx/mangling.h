// Finds the name of a variable, a function or a type in the symbol that the Itanium C++ ABI gives it.
#ifndef GRIDLENS_PTX_MANGLING_H
#define GRIDLENS_PTX_MANGLING_H

#include "base/arena.h"

// The unqualified name, in the arena, or else `symbol` itself.
const char *mangling_source_name(arena *memory, const char *symbol);

typedef struct {
    const char *scope;     // such as "a::b::", without the namespaces that have no name
    const char *name;      // the whole symbol if that is not mangled
    const char *arguments; // such as "<float, 32>", or "". NULL unless all are plain types and numbers
} mangled_function;

// The C++ library's demangler reads more, but a short symbol can make its output exponentially long.
mangled_function mangling_read_function(arena *memory, const char *symbol);

#endif
