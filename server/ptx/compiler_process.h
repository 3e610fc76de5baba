// The daemon's side of gridlens-compiler: keeps it running, and hands it compiles. Any thread may call these.
#ifndef GRIDLENS_PTX_COMPILER_PROCESS_H
#define GRIDLENS_PTX_COMPILER_PROCESS_H

#include "base/buffer.h"
#include "base/problem.h"
#include "compiler/protocol.h"

enum { COMPILE_MOST_JOBS = 2 };

typedef struct {
    compile_mode mode;
    const char *target;      // the architecture to assemble for, or NULL
    const char *name, *text; // the name is a kernel's, or NULL
    // The rest start zeroed, and are the result.
    bool rejected; // the log says why
    bool crashed;  // which fails the run
    bool has_toolkit;
    buffer log, symbol, output;
} compile_job;

// Waits until that many more compiles may run. Unless it fails, the caller gives the slots back.
bool compile_slots_take(unsigned count, problem *fault);
void compile_slots_give(unsigned count);

// Runs jobs side by side, each in a slot of the caller's, and stops at the first that is rejected.
// Fails if one passes a limit, or the compiler cannot run. Either way the caller frees the jobs.
bool compile_jobs_run(compile_job *jobs, size_t count, problem *fault);

// Leaves the job ready to run again.
void compile_job_free(compile_job *job);

#endif
