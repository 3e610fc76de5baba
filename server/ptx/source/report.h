// Reads what the assembler says each kernel uses. These run within arena_try.
#ifndef GRIDLENS_PTX_SOURCE_REPORT_H
#define GRIDLENS_PTX_SOURCE_REPORT_H

#include "base/arena.h"

typedef struct {
    const char *symbol;
    uint64_t registers, barriers, shared_bytes;
    uint64_t local_bytes; // of a thread, with the frames of its calls
    uint64_t spill_store_bytes, spill_load_bytes;
} kernel_report;

typedef LIST(kernel_report) kernel_reports;

kernel_reports compiler_report_read(arena *memory, const char *log);

// Refuses if the assembler said nothing of that kernel.
kernel_report compiler_report_find(arena *memory, const kernel_reports *reports, const char *symbol);

#endif
