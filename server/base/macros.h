// Small things that C lacks.
#ifndef GRIDLENS_BASE_MACROS_H
#define GRIDLENS_BASE_MACROS_H

#include <stdint.h>
#include <sys/param.h> // MIN, MAX, howmany and roundup

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

#endif
