// Copies that pass by the cache, for bytes that only a GPU will read. Kept in the cache they would push out the
// sockets' buffers, and each of the GPU's reads would have to fetch them back from a core.
#ifndef GRIDLENS_BASE_COPY_H
#define GRIDLENS_BASE_COPY_H

#include "base/macros.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { COPY_LINE = 64 };

// How many bytes there are before the next cache line starts.
static inline size_t copy_until_line(const char *to) {
    return -(uintptr_t)to % COPY_LINE;
}

// `to` is the start of a line. Call copy_fence before another thread is told of the bytes.
static inline __attribute__((always_inline)) void copy_line_uncached(char *to, const char *from) {
#ifdef __SSE2__
    for (size_t i = 0; i < COPY_LINE / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)(void *)to + i, _mm_loadu_si128((const __m128i *)(const void *)from + i));
#else
    memcpy(to, from, COPY_LINE);
#endif
}

static inline void copy_fence(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

static inline void copy_uncached(char *to, const char *from, size_t length) {
    size_t at = MIN(copy_until_line(to), length);
    memcpy(to, from, at);
    for (; length - at >= COPY_LINE; at += COPY_LINE)
        copy_line_uncached(to + at, from + at);
    memcpy(to + at, from + at, length - at);
    copy_fence();
}

#endif
