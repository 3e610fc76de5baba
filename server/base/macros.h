// Small things that C lacks.
#ifndef GRIDLENS_BASE_MACROS_H
#define GRIDLENS_BASE_MACROS_H

#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

#endif
