// The special registers that a probe reads, and where it leaves them.
#ifndef GRIDLENS_CORE_PROBE_H
#define GRIDLENS_CORE_PROBE_H

#include "core/layout.h"

// Each column's name, and the PTX that reads its register into 64 bits.
#define PROBE_AXES(ROW, name)                                                                                  \
    ROW(name "_x", "cvt.u64.u32", name ".x")                                                                   \
    ROW(name "_y", "cvt.u64.u32", name ".y")                                                                   \
    ROW(name "_z", "cvt.u64.u32", name ".z")
#define PROBE_COLUMNS(ROW)                                                                                     \
    PROBE_AXES(ROW, "tid")                                                                                     \
    PROBE_AXES(ROW, "ntid")                                                                                    \
    PROBE_AXES(ROW, "ctaid")                                                                                   \
    PROBE_AXES(ROW, "nctaid")                                                                                  \
    ROW("gridid", "mov.u64", "gridid")                                                                         \
    ROW("laneid", "cvt.u64.u32", "laneid")                                                                     \
    ROW("warpid", "cvt.u64.u32", "warpid")                                                                     \
    ROW("smid", "cvt.u64.u32", "smid")                                                                         \
    ROW("clock64", "mov.u64", "clock64")

typedef struct {
    axes grid, block;
    uint64_t first, count; // the threads to record, in launch order
    int64_t *cells;        // on the device: `count` for each column, one column after the other
} probe_job;

#endif
