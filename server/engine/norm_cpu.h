// Norms of rows on one core, in the order of additions that core/norm.h fixes.
#ifndef GRIDLENS_ENGINE_NORM_CPU_H
#define GRIDLENS_ENGINE_NORM_CPU_H

#include "core/norm.h"

// Fills `norms` with `count` floats or doubles, for the rows from `first`.
void norm_cpu_rows(const norm_job *job, uint64_t first, uint32_t count, void *norms);

#endif
