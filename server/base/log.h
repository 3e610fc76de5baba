// Lines for the operator, on standard error. Any thread may write one.
#ifndef GRIDLENS_BASE_LOG_H
#define GRIDLENS_BASE_LOG_H

#include "base/macros.h"

PRINTF_LIKE(1) void log_line(const char *format, ...);

#endif
