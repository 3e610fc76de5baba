// Gathers values that a request has stored, through each block's tile.
#ifndef GRIDLENS_ENGINE_GATHER_H
#define GRIDLENS_ENGINE_GATHER_H

#include "engine/work.h"

// Places count 8-byte items in the job's store.
typedef struct {
    layout launch; // as in a gather_job. There is an index for each element of its extent
    uint64_t indices_at, values_at, value_count;
} gather_input;

// The arrays are in the job's store.
typedef struct {
    stored_job values, from_shared;
    uint64_t shared_reads;
} gather_output;

// Refuses the first index that is outside the values, before any is followed. The job must be placed, and its
// indices are overwritten.
bool gather_run(work *job, const gather_input *input, gather_output *output, problem *fault);

#endif
