// Reads the special registers of a real launch.
#ifndef GRIDLENS_ENGINE_PROBE_H
#define GRIDLENS_ENGINE_PROBE_H

#include "engine/work.h"

// Ends in NULL.
extern const char *const probe_column_names[];

// Refuses a launch that would keep a GPU for long. It cannot go in pieces, which would change its registers.
bool probe_check(const layout *launch, problem *fault);

// Sets the probe's cells, which are in the job's store. The job must be placed on a GPU.
bool probe_run(work *job, probe_job *probe, problem *fault);

#endif
