// Lists what users' code does with one buffer, for tables and for finding an index's owners. The results are
// left in the job's store. Each function refuses code whose accesses to that buffer are not all known.
#ifndef GRIDLENS_ENGINE_CODE_TRACE_H
#define GRIDLENS_ENGINE_CODE_TRACE_H

#include "core/listed_text.h"
#include "engine/code/subject.h"

// A formula's index for each of these threads, as an int64_t.
bool trace_indices(subject *about, uint64_t first, uint64_t count, problem *fault);

// A listed_access for each of these accesses, thread by thread. `count` is the most, and becomes the number.
bool trace_accesses(subject *about, uint32_t memory, uint64_t first, uint64_t *count, problem *fault);

// Replaces the store's indices by a listed_owners for each.
bool trace_owners(subject *about, uint32_t memory, uint64_t count, uint64_t from_block, problem *fault);

#endif
