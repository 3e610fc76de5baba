// Checks the indexing of a subject over every thread of its launch.
#ifndef GRIDLENS_ENGINE_CODE_CHECK_H
#define GRIDLENS_ENGINE_CODE_CHECK_H

#include "engine/code/finding.h"

typedef struct {
    const char *name; // no two are the same
    ptx_space space;
    bool counts_bytes;
    uint64_t length, accesses, out_of_bounds, gaps, collisions;
    int64_t lowest, highest; // if there are accesses
} buffer_report;

typedef enum { VERDICT_OK, VERDICT_INCOMPLETE, VERDICT_FAULTY } verdict;

// It lives in the subject's memory.
typedef struct {
    verdict verdict;
    uint64_t threads_checked;
    LIST(buffer_report) buffers;
    LIST(finding) findings; // errors first, and then by line
} check_report;

bool check_run(subject *about, check_report *report, problem *fault);

#endif
