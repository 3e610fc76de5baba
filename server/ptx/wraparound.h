// Replays one thread in exact integers, to see whether a 32-bit value wrapped around on its way to an address.
#ifndef GRIDLENS_PTX_WRAPAROUND_H
#define GRIDLENS_PTX_WRAPAROUND_H

#include "ptx/interpreter.h"

// Gives the line of the operation that wrapped before the thread's first access at this site and offset, or 0.
uint32_t wraparound_find(arena *memory, const program *code, const program_setting *setting, uint32_t site,
                         uint64_t thread, int64_t offset);

#endif
