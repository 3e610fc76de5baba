// Powers of ten for reading and writing decimals. The build generates the rows with generate_powers.py.
#ifndef GRIDLENS_CORE_POWERS_H
#define GRIDLENS_CORE_POWERS_H

#include "core/portable.h"

enum { POWER_LOWEST = -342, POWER_HIGHEST = 324, POWER_COUNT = POWER_HIGHEST - POWER_LOWEST + 1 };

// The leading 128 bits of a power, rounded down.
typedef struct {
    uint64_t high, low;
} power_bits;

typedef struct {
    uint64_t exact[20];
    power_bits leading[POWER_COUNT];
} power_table;

static const power_table powers_on_host = {
#include "powers.inc"
};

#ifdef __CUDACC__
static __device__ const power_table powers_on_device = {
#include "powers.inc"
};
#endif

#ifdef __CUDA_ARCH__
#define POWERS powers_on_device
#else
#define POWERS powers_on_host
#endif

CORE power_bits power_of_ten_bits(int exponent) {
    return POWERS.leading[exponent - POWER_LOWEST];
}

// floor(log2(10^exponent))
CORE int power_of_ten_log2(int exponent) {
    return (exponent * 217706) >> 16;
}

// Exact, for exponents 0 to 19.
CORE uint64_t power_of_ten(int exponent) {
    return POWERS.exact[exponent];
}

#endif
