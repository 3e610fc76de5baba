// Shuts a process in, for good, before it reads users' text.
#ifndef GRIDLENS_COMPILER_CONFINE_H
#define GRIDLENS_COMPILER_CONFINE_H

#include "compiler/headers.h"
#include "compiler/protocol.h"

#include <stdbool.h>

// Caps the CPU time, and the memory beyond what the process has already.
bool confine_resources(const compile_request *request);

// Leaves the process its open descriptors, its memory and, with Landlock, the files in the toolkit's folders.
// Every other path seems not to exist. Fails without seccomp. `headers` must last.
bool confine_calls(const header_set *headers, toolkit_access *access);

#endif
