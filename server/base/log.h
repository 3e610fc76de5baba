// Lines for the operator, on standard error. Any thread may write one.
#ifndef GRIDLENS_BASE_LOG_H
#define GRIDLENS_BASE_LOG_H

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>

// After the program's name. Control characters become spaces, so that quoted text cannot begin a line.
PRINTF_LIKE(1) void log_line(const char *format, ...);

// One line as it is, with its line feed.
void log_raw(const char *line, size_t length);

// From now on lines wait in memory for a thread that writes them, and are dropped if too many wait. So a reader
// that stalls holds nobody up.
bool log_start(void);

// Gives the lines that wait a moment to get out.
void log_flush(void);

uint64_t log_dropped(void);

#endif
