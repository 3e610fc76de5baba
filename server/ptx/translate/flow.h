// A kernel's control flow with its calls inlined, cut into regions that have no cycles: the kernel's own, and
// one for each loop. In the region around it, a whole loop is one block.
#ifndef GRIDLENS_PTX_TRANSLATE_FLOW_H
#define GRIDLENS_PTX_TRANSLATE_FLOW_H

#include "ptx/graph.h"

// What all calls of a function have in common.
typedef struct {
    bool *starts_block;   // of each instruction, and of the end
    uint32_t *lines;      // of each instruction: its own, or the last one before it
    bool *is_short_lived; // of each register: one block alone uses it, after writing it
    uint32_t first_line;
    bool is_library; // none of it is in the user's text
} flow_outline;

// One inlined call. Frame 0 is the kernel.
typedef struct {
    const ptx_function *function;
    const flow_outline *outline;
    const ptx_instruction *call;
    uint32_t caller, line;
    uint32_t returns_to;
    uint32_t *blocks; // that start at each instruction
} flow_frame;

// An edge is taken always, by the guard of the block's ending, or else as that case of an indexed branch.
enum { EDGE_ALWAYS = -1, EDGE_GUARDED = -2, EDGE_UNGUARDED = -3 };

typedef struct {
    uint32_t to;
    int32_t when;
} flow_edge;

typedef struct {
    enum { BLOCK_CODE, BLOCK_LOOP, BLOCK_EXIT, BLOCK_LATCH, BLOCK_SINK } kind;
    uint32_t frame, first, end;    // its instructions, without the ending
    const ptx_instruction *ending; // a branch, a return or an inlined call, or NULL
    LIST(flow_edge) edges;         // edge i of a loop goes on from its exit i
    uint32_t region;
    uint32_t inner;    // the region of a loop
    uint32_t order;    // within its region
    uint32_t joins_at; // the first block that all paths from this one reach
} flow_block;

typedef struct {
    uint32_t parent, depth;
    uint32_t head, latch, sink;
    uint32_t whole;         // the block that stands for it in its parent
    LIST(uint32_t) members; // each after all that lead to it
    LIST(uint32_t) exits;
} flow_region;

enum { FLOW_END, FLOW_START }; // the first blocks

typedef struct {
    LIST(flow_frame) frames;
    LIST(flow_block) blocks;
    LIST(flow_region) regions;
} flow;

// Finds the frames and the blocks.
void flow_inline(arena *memory, flow *made, const ptx_module *module, const ptx_function *kernel);

// Finds the regions. False if a loop can be entered in its middle.
bool flow_nest(arena *memory, flow *made);

// Whether an opcode's first word is this.
bool flow_is_named(const ptx_instruction *instruction, const char *name);

// The parts of a call. A list that it lacks is empty.
typedef struct {
    ptx_operand results, target, arguments;
} flow_call;

flow_call flow_read_call(const ptx_instruction *call);

static inline uint32_t flow_line(const flow_frame *frame, uint32_t instruction) {
    return frame->outline->lines[instruction] ? frame->outline->lines[instruction] : frame->line;
}

#endif
