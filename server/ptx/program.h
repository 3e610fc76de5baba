// Users' code as a program without branches or calls: a graph of operations, loops and sites. Every thread
// evaluates every node. Whether a thread reaches a site, and whether a value is known, are values like any
// other.
#ifndef GRIDLENS_PTX_PROGRAM_H
#define GRIDLENS_PTX_PROGRAM_H

#include "core/operation.h"
#include "core/visit.h"
#include "ptx/compiler.h"
#include "ptx/module.h"

// These follow the codes of `operation`.
enum {
    NODE_CONSTANT = OPERATION_COUNT,
    NODE_INPUT,   // number `value` of those that a request sets
    NODE_THREAD,  // threadIdx on axis `value`, or as a fourth axis the thread's slot
    NODE_BLOCK,   // blockIdx on axis `value`
    NODE_GIVEN,   // from buffer `value` at offset in[0]
    NODE_SHUFFLE, // in[0] of lane in[1]
    NODE_BALLOT,  // in[0] of each lane
    NODE_COPY,
    NODE_VARIABLE, // of a loop: in[0] at first, and then what node `value` assigns
    NODE_ASSIGN,   // in[1] to variable in[0]
    NODE_LOOP,     // only in slices: where a loop begins
    NODE_REPEAT,   // ends a loop, which goes on while in[0]. Site `value` is its running out of steps
    NODE_LOAD,     // from local array `value` at offset in[0]
    NODE_LACKS,    // whether that load is unknown
    NODE_STORE,    // in[1] there, with the STORE_ flags in[2]
    NODE_SITE,     // site `value`, with the operands below
};

// A thread may reach the site, and surely does. An access has happened after so many barriers at least (the low
// half of the epochs) and at most (the high half).
enum { SITE_OFFSET, SITE_MAY, SITE_SURE, SITE_EPOCHS, NODE_OPERANDS };

// The first two nodes are these constants. The first also fills unused operands.
enum { NODE_FALSE, NODE_TRUE };

enum { INPUT_GRID = 0, INPUT_BLOCK = 3, INPUT_SHARED_BYTES = 6, INPUT_ARGUMENTS };

typedef struct {
    uint8_t code, bits;
    uint8_t width;        // the most bits that the result can have
    uint8_t low_zeros;    // of its lowest five bits, so many are always 0
    bool varies, differs; // from block to block, and from thread to thread
    uint32_t in[NODE_OPERANDS];
    uint32_t loop; // the innermost that must evaluate it each time round, or 0
    uint32_t line;
    uint64_t value;
} program_node;

typedef struct {
    uint32_t parent, depth;
    uint32_t repeat; // its last node
} program_loop;

// Why something is not known.
typedef struct {
    enum {
        REASON_NONE,
        REASON_UNSET,     // a variable is read before it is written
        REASON_NOT_GIVEN, // the request has no values for a buffer
        REASON_MEMORY,    // threads write a buffer, or the host does
        REASON_OUTSIDE,   // a read leaves its buffer
        REASON_ATOMIC,
        REASON_OPERATION,
        REASON_POINTER // it points into nothing that is known
    } kind;
    uint32_t line;
    const char *name; // of the buffer or the operation
} program_reason;

// These follow the kinds of access.
enum {
    SITE_WARP_SYNC = ACCESS_KINDS, // its offset is the mask
    SITE_BARRIER,
    SITE_CLUSTER_SYNC,
    SITE_GRID_SYNC,
    // The rest are hazards. A thread that surely reaches one of the first three stops there.
    SITE_DIVISION,
    SITE_ASSERTION,
    SITE_STALL,
    SITE_SUBSCRIPT, // a constant one outside an array that cannot be told
    SITE_LOST_READ, // at an unknown address
    SITE_LOST_WRITE,
    SITE_UNMODELLED,
};

#define PROGRAM_NO_BUFFER UINT32_MAX

// What the assembler and the hardware need to know of an atomic, to combine lanes or to build it from a loop.
typedef enum { ATOMIC_OTHER, ATOMIC_COUNT, ATOMIC_INTEGER, ATOMIC_WIDE_OR_REAL } atomic_form;

typedef struct {
    visit_site access;
    uint32_t node, line;
    bool is_volatile;
    bool is_sure;           // every thread that may reach it does
    bool is_aligned;        // whatever the launch and the arguments
    bool is_one_of_several; // that one instruction makes, since its pointer can lead to several buffers
    bool is_library;        // a loop that is trusted to end
    atomic_form form;
    uint32_t steps;        // for SITE_STALL, of one round of its loop
    program_reason reason; // for which it is lost, or else may not be reached
} program_site;

typedef struct {
    const char *name;
    ptx_space space;
    uint64_t element_bytes;
    bool counts_bytes; // because its type is not known
    bool is_listed;    // in a reply, even if nothing is wrong with it
    uint64_t bytes;    // unless it is an argument or
    bool is_dynamic;   // the shared memory that a launch sizes
    bool is_null;
    bool infers_element; // from how it is indexed, because NVRTC gives no type for a function's shared arrays
    const ptx_variable *constants; // that it starts with
    uint8_t kinds;                 // a bit for each kind of access that it gets
    // Logarithms of the largest pieces that make up each element, and each write or each access.
    uint8_t write_grain, claim_grain;
} program_buffer;

// All that a translation needs to know of a kernel's arguments. Numbers and lengths are inputs.
typedef struct {
    uint32_t parameter, offset, bytes;
    enum { FIELD_NUMBER, FIELD_BUFFER, FIELD_NULL, FIELD_UNKNOWN } kind;
    uint32_t buffer;
} program_field;

typedef struct {
    const char *name;
    uint64_t element_bytes;
    bool counts_bytes, has_values;
} program_argument;

// Field i is input INPUT_ARGUMENTS + i: its number, or its buffer's size in bytes.
typedef struct {
    LIST(program_field) fields;
    LIST(program_argument) buffers;
} program_shape;

// A call of printf or the like, which touches nothing of the user's but has accesses of its own.
typedef struct {
    uint32_t line;
    const char *name;
} program_call;

// Starts zeroed. Once made it is only read. Its first buffers are those of the shape.
typedef struct {
    arena memory;
    LIST(program_node) nodes;
    LIST(program_loop) loops;
    LIST(program_site) sites;
    LIST(program_buffer) buffers;
    LIST(program_call) calls;
    LIST(uint32_t) arrays; // the sizes of local arrays that are indexed at run time
    axes cluster;
    bool has_hidden_order; // threads may order themselves in ways that are not modelled
} program;

// The module must outlive the program. `source` is the notes' text. Both are NULL for PTX that the user sent.
bool program_translate(program *code, const ptx_module *module, const ptx_function *kernel,
                       const program_shape *shape, const compiled_code *notes, const char *source,
                       problem *fault);

// A write of one byte to a buffer named index. Its inputs are the buffer's size, the extent and the pitch.
bool program_of_scheme(program *code, scheme chosen, problem *fault);

void program_free(program *code);

static inline bool site_is_access(const program_site *site) {
    return site->access.kind < ACCESS_KINDS;
}

static inline bool site_is_hazard(const program_site *site) {
    return site->access.kind >= SITE_DIVISION;
}

static inline const program_node *site_node(const program *code, const program_site *site) {
    return &code->nodes.items[site->node];
}

static inline bool site_stops_thread(const program_site *site) {
    return site_is_hazard(site) && site->access.kind <= SITE_STALL;
}

static inline bool buffer_is_written(const program_buffer *memory) {
    return memory->kinds & ~(1 << ACCESS_READ);
}

// Whether each block, or each thread, has a copy of its own.
static inline bool buffer_is_private(const program_buffer *memory) {
    return memory->space == SPACE_SHARED || memory->space == SPACE_LOCAL;
}

static inline bool site_is_private(const program *code, const program_site *site) {
    return site_is_access(site) && buffer_is_private(&code->buffers.items[site->access.buffer]);
}

#endif
