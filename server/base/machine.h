// What this process may use of its host.
#ifndef GRIDLENS_BASE_MACHINE_H
#define GRIDLENS_BASE_MACHINE_H

#include <stdint.h>

unsigned machine_cores(void);

// The host's memory, or the lowest cap among the process's cgroups.
uint64_t machine_memory_bytes(void);

// What this process has in memory now, or 0 if the system does not say.
uint64_t machine_resident_bytes(void);

// For memory from malloc. If it is large, faulting in small pages would cost more than filling them.
void machine_prefer_huge_pages(void *allocated);

#endif
