// Relaxed atomics on words that the workers of a pass, or the threads of a kernel, share.
#ifndef GRIDLENS_CORE_ATOMIC_H
#define GRIDLENS_CORE_ATOMIC_H

#include "core/portable.h"

// Gives what the word held.
CORE uint64_t atomic_set_bits(uint64_t *word, uint64_t bits) {
#ifdef __CUDA_ARCH__
    return atomicOr((unsigned long long *)word, bits);
#else
    // An exchange needs no loop.
    return bits == ~0ULL ? __atomic_exchange_n(word, bits, __ATOMIC_RELAXED)
                         : __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

CORE uint32_t atomic_peek(const uint32_t *word) {
#ifdef __CUDA_ARCH__
    return *(const volatile uint32_t *)word;
#else
    return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

// Gives what the word held, which is `expected` if it was replaced.
CORE uint32_t atomic_replace(uint32_t *word, uint32_t expected, uint32_t wanted) {
#ifdef __CUDA_ARCH__
    return atomicCAS(word, expected, wanted);
#else
    __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

#endif
