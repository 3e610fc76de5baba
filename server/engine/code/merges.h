// The assembler merges neighbouring accesses to shared memory into wider ones, where it can tell that they are
// aligned. PTX does not show that, so it is worked out again here.
#ifndef GRIDLENS_ENGINE_CODE_MERGES_H
#define GRIDLENS_ENGINE_CODE_MERGES_H

#include "core/traffic.h"
#include "ptx/program.h"

// Widens the first site of each such group, and stops counting the others.
void merges_apply(arena *memory, const program *code, site_arrangement *sites);

#endif
