// A table with a row for each thread, on the CPU: the cells of core/table_text.h, a batch at a time.
#ifndef GRIDLENS_ENGINE_TABLE_CPU_H
#define GRIDLENS_ENGINE_TABLE_CPU_H

#include "core/listed_text.h"

// As table_write, or as listed_write if the job has `indices`. Any thread may call it.
char *table_cpu_write(const listed_job *job, text_format format, uint64_t first, uint32_t count, char *out);

#endif
