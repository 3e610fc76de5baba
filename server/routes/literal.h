// Reads an argument that is written as in the launch that it was copied from: "0x20", "32u", "true" or "1e-5f".
#ifndef GRIDLENS_ROUTES_LITERAL_H
#define GRIDLENS_ROUTES_LITERAL_H

#include <stdbool.h>
#include <stdint.h>

// Each takes NULL too, and fails unless the whole text is such a literal.

// A whole number from 0 to 2^64 - 1. It fails on 010, which is eight to C and ten to most people.
bool literal_read_whole(const char *text, uint64_t *number);

// It fails on one too large for a double, or with an f for a float.
bool literal_read_real(const char *text, double *real);

#endif
