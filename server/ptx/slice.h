// The part of a program that some of its sites depend on, as steps on registers.
#ifndef GRIDLENS_PTX_SLICE_H
#define GRIDLENS_PTX_SLICE_H

#include "ptx/program.h"

// As a node, but that variables and assignments are copies, a local array's `value` is its start below its size
// (32 bits each), and `out` of a NODE_REPEAT is the first step of its loop. Register 0 holds 0.
typedef struct {
    uint8_t code, bits;
    uint32_t out, in[NODE_OPERANDS];
    uint32_t line;
    uint64_t value;
    bool is_assignment; // a loop's come last in it
} slice_step;

typedef struct {
    const program *code;
    LIST(slice_step) steps;
    uint32_t fixed_steps; // the first ones, which are the same in every block
    uint32_t registers, local_bytes;
    bool has_loops, crosses_lanes;
} slice;

// Says of each node whether the wanted sites need it. Sites that stop a thread are always wanted, but for the
// ends of loops. A site's epochs count only in private memory, or `with_epochs`.
const bool *slice_find_live(arena *memory, const program *code, const bool *wanted, bool with_epochs);

// It lives in the arena.
const slice *slice_make(arena *memory, const program *code, const bool *wanted, bool with_epochs);

#endif
