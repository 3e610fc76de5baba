// Shuts a process in, for good, before it reads users' text.
#ifndef GRIDLENS_COMPILER_CONFINE_H
#define GRIDLENS_COMPILER_CONFINE_H

#include "compiler/headers.h"
#include "compiler/protocol.h"

#include <stdbool.h>

// Caps the CPU time, and the memory beyond what the process has already.
bool confine_resources(const compile_request *request);

bool confine_has_landlock(void);

// Leaves the process its open descriptors, its memory and the files in the toolkit's folders, which without
// Landlock come from the snapshot. Every other path seems not to exist. Fails without seccomp. `headers` must
// last.
bool confine_calls(const header_set *headers);

#endif
