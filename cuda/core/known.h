// Memory whose contents a thread of users' code can know: the values that a request gave, and its own local
// memory. Every offset is checked here, so no address of the user's is ever followed.
#ifndef GRIDLENS_CORE_KNOWN_H
#define GRIDLENS_CORE_KNOWN_H

#include "core/portable.h"

CORE bool known_fits(uint64_t size, uint64_t offset, unsigned bytes) {
    return offset < size && bytes <= size - offset;
}

// Bytes past the values read as 0.
CORE uint64_t known_given(const uint8_t *values, uint64_t size, uint64_t offset, unsigned bytes) {
    uint64_t value = 0;
    if (offset < size)
        for (unsigned i = 0; i < bytes && i < size - offset; i++)
            value |= (uint64_t)values[offset + i] << 8 * i;
    return value;
}

// A byte of local memory with KNOWN_BYTE set, or 0 if it is unknown.
typedef uint16_t known_byte;
enum { KNOWN_BYTE = 0x100 };

enum { STORE_MAY_RUN = 1, STORE_RUNS = 2, STORE_UNKNOWN_VALUE = 4, STORE_UNKNOWN_PLACE = 8 };

CORE uint64_t known_load(const known_byte *array, uint64_t size, uint64_t offset, unsigned bytes) {
    uint64_t value = 0;
    if (known_fits(size, offset, bytes))
        for (unsigned i = 0; i < bytes; i++)
            value |= (uint64_t)(array[offset + i] & 0xFF) << 8 * i;
    return value;
}

CORE bool known_lacks(const known_byte *array, uint64_t size, uint64_t offset, unsigned bytes) {
    unsigned known = known_fits(size, offset, bytes) ? KNOWN_BYTE : 0;
    for (unsigned i = 0; known && i < bytes; i++)
        known &= array[offset + i];
    return !known;
}

CORE void known_forget(known_byte *array, uint64_t size) {
    for (uint64_t i = 0; i < size; i++)
        array[i] = 0;
}

CORE void known_store(known_byte *array, uint64_t size, uint64_t offset, unsigned bytes, uint64_t value,
                      uint64_t how) {
    if (!(how & STORE_MAY_RUN))
        return;
    if (how & STORE_UNKNOWN_PLACE) {
        known_forget(array, size);
        return;
    }
    for (unsigned i = 0; known_fits(size, offset, bytes) && i < bytes; i++) {
        known_byte stored = (known_byte)(how & STORE_UNKNOWN_VALUE ? 0 : KNOWN_BYTE | (value >> 8 * i & 0xFF));
        array[offset + i] = (how & STORE_RUNS) || array[offset + i] == stored ? stored : 0;
    }
}

#endif
