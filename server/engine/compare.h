// Times every way to load 3-vectors on one GPU.
#ifndef GRIDLENS_ENGINE_COMPARE_H
#define GRIDLENS_ENGINE_COMPARE_H

#include "engine/work.h"

extern const char *const compare_way_names[COMPARE_WAY_COUNT];

// The memory comes from the job's store. Fails if any way gives a wrong result. The job must be placed on a
// GPU.
bool compare_run(work *job, compare_job *vectors, compare_result results[COMPARE_WAY_COUNT], problem *fault);

#endif
