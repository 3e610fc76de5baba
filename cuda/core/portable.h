// The few spellings that let one routine compile as C11 and as device code.
#ifndef GRIDLENS_CORE_PORTABLE_H
#define GRIDLENS_CORE_PORTABLE_H

// NVRTC, which compiles the generated kernels, has no C library.
#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef long int64_t;
#define INT64_MAX 0x7FFFFFFFFFFFFFFFL
#define INT64_MIN (-INT64_MAX - 1)
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#endif

#ifdef __CUDACC__
#define CORE static __host__ __device__ __forceinline__
#define CORE_RARE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define CORE static inline __attribute__((always_inline))
#define CORE_RARE static __attribute__((noinline, cold, unused))
#endif

// Marks a hot host loop. The loader picks the clone that the processor can run.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define CORE_CLONED __attribute__((target_clones("arch=x86-64-v3", "default")))
#define CORE_CLONED_WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define CORE_CLONED
#define CORE_CLONED_WIDE
#endif

#define CORE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define DOUBLE_SIGN 0x8000000000000000ULL
#define DOUBLE_INFINITY 0x7FF0000000000000ULL
#define DOUBLE_NAN 0x7FF8000000000000ULL

typedef unsigned __int128 uint128;

CORE uint64_t number_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

CORE uint64_t number_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// The word must not be 0.
CORE int bits_leading_zeros(uint64_t word) {
#ifdef __CUDA_ARCH__
    return __clzll((long long)word);
#else
    return __builtin_clzll(word);
#endif
}

// The word must not be 0.
CORE int bits_trailing_zeros(uint64_t word) {
#ifdef __CUDA_ARCH__
    return __ffsll((long long)word) - 1;
#else
    return __builtin_ctzll(word);
#endif
}

CORE int bits_count(uint64_t word) {
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
}

// The lowest `count` bits, from 1 to 64.
CORE uint64_t bits_mask(unsigned count) {
    return ~0ULL >> (64 - count);
}

CORE uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CORE double bits_to_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

CORE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CORE float bits_to_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Eight bytes at any alignment, the first one lowest. Every host that CUDA supports is little-endian.
CORE uint64_t bytes_load(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

CORE void bytes_store(char *at, uint64_t word) {
    memcpy(at, &word, sizeof word);
}

// Copies a string literal without its terminator and gives the end.
#define TEXT_PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + (sizeof(literal) - 1))

#endif
