// What the parts of the translator share. It walks a kernel's flow once, with the state of each path, and adds
// nodes to a graph. It hopes for the best (a cell keeps its value through a loop, nothing writes a buffer),
// notes each hope that fails as a fact, and walks again until none does.
#ifndef GRIDLENS_PTX_TRANSLATE_TRANSLATOR_H
#define GRIDLENS_PTX_TRANSLATE_TRANSLATOR_H

#include "base/keymap.h"
#include "ptx/translate/flow.h"
#include "ptx/translate/text.h"

// What a register or a piece of local memory holds.
typedef struct {
    node_id node, unknown;
    uint32_t targets; // the set of objects that it may point into, or 0
    uint32_t reason;  // for which it may be unknown
    uint64_t clear;   // the bits that are right even if it is unknown
} value;

// A branch on an unknown whose paths have not joined yet.
typedef struct doubt {
    const struct doubt *outer;
    uint32_t ends_at, reason;
} doubt;

// The first cells count the barriers that a thread has passed.
enum { CELL_FEWEST_BARRIERS, CELL_MOST_BARRIERS, CELL_FIRST_FREE };

typedef struct {
    struct cell_tree *cells;
    uint32_t owner; // of the parts of the tree that no other path shares
    node_id may, sure;
    const doubt *doubts;
} path;

// Something that a pointer can point into. Each has a base address of its own, far from the others.
typedef struct {
    enum { OBJECT_BUFFER, OBJECT_PRIVATE, OBJECT_FRAME, OBJECT_GRID_BARRIER } kind;
    uint64_t base, bytes;
    uint32_t alone;      // the set of just this
    uint32_t buffer;     // or PROGRAM_NO_BUFFER, if its accesses need no check
    uint32_t size_input; // or 0, if `bytes` is its size
    uint8_t span_bits;   // of the addresses that are nearer to its base than to another's
    bool is_library;
    // Of a buffer.
    bool has_values, is_written;
    // Of a frame.
    uint32_t frame, variable;
    // Of a thread's own memory. It is kept in cells until it is indexed at run time, and then in an array.
    bool is_indexed;
    uint32_t first_cell;
    uint32_t array; // plus one, in this walk
    uint8_t *edges; // what accesses have done at each offset
    value held;     // the targets and reason of all that its array holds
} object;

enum { SPAN_BITS = 44, SHARED_SPAN_BITS = 24 };

typedef struct {
    uint32_t *objects, count; // in rising order
} target_set;

typedef struct {
    uint32_t cell;
    uint8_t width;
    bool knowing_varies;
    uint32_t targets, reason;
} varying_cell;

typedef struct {
    LIST(varying_cell) varying;
    uint32_t doubt_reason; // if an unknown can decide when it ends
} loop_facts;

typedef struct {
    uint32_t first_cell;
    value *short_lived;
} frame_state;

typedef struct {
    LIST(path) arrivals;
    node_id may, sure;
} block_state;

// What the exits of the loop that is being walked have shown.
typedef struct {
    const doubt *doubts; // at its head
    node_id active;
    node_id sighted; // a thread has passed a test that will end the loop in time
    node_id hinted;  // it has passed a branch that may be part of such a test
} loop_watch;

typedef struct {
    graph *g;
    const ptx_module *module;
    const program_shape *shape;
    const compiled_code *notes;
    source_text source;
    flow flow;
    arena *lasting, *passing; // the second is freed after each walk

    LIST(object) objects;
    keymap object_of, buffer_of;
    LIST(target_set) sets;
    keymap set_of;
    LIST(program_reason) reasons;
    keymap reason_of;
    loop_facts *loops;
    frame_state *frames;
    value **short_lived; // of each function
    uint32_t cell_count, shared_count, owner_count;
    bool has_learned, has_recut;
    bool writes_anywhere;
    double deadline;

    block_state *blocks;
    loop_watch *watch;
    path at;
    uint32_t frame;
    bool has_fence, has_atomic;
    uint32_t sites_at_arrival; // at a cluster's barrier
} translator;

// value.c. Operations on values keep track of what is unknown, and of what they point into.
uint32_t reason_for(translator *t, unsigned kind, const char *name);
uint32_t targets_join(translator *t, uint32_t a, uint32_t b);
value value_of(node_id node);
value value_constant(translator *t, uint64_t number);
value value_unknown(uint32_t reason);
value value_unless(translator *t, value known, node_id unknown, uint32_t reason);
value value_apply(translator *t, unsigned code, unsigned bits, value a, value b, value c);
value value_op(translator *t, unsigned code, unsigned bits, value a, value b);
value value_by(translator *t, unsigned code, unsigned bits, value a, uint64_t b);
value value_not(translator *t, value a);
value value_select(translator *t, value condition, value yes, value no);
value value_resize(translator *t, value a, unsigned from, unsigned to, bool is_signed);
value value_field(translator *t, value a, unsigned first, unsigned bits);
value value_join(translator *t, value low, value high, unsigned shift);

// path.c
uint32_t cells_take(translator *t, uint64_t count);
value path_read(const path *at, uint32_t cell);
void path_write(translator *t, path *at, uint32_t cell, value held);
path path_copy(translator *t, path *from);
// The part of a path that goes on if a condition holds. Its sides join at block `ends_at`.
path path_branch(translator *t, path *from, value condition, uint32_t ends_at);
void path_add_doubt(translator *t, path *at, uint32_t ends_at, uint32_t reason);
// Calls `differs` for each cell that may hold different values.
void path_compare(const path *a, const path *b, void (*differs)(void *context, uint32_t cell), void *context);
// What a cell holds for a thread that may have come either way. `reason` is 0 if none can have come both.
value path_choose(translator *t, uint32_t cell, node_id a_may, value a, node_id b_may, value b,
                  uint32_t reason);
// Merges the cells of the paths that meet at a block.
path path_merge(translator *t, path *arrivals, uint32_t count, uint32_t block);

// walk.c, loop.c. A walk leaves each block its merged path as its first arrival. A loop gives the path of each
// of its exits.
void walk_region(translator *t, uint32_t region, path entry);
path *walk_loop(translator *t, uint32_t region, path entry, uint32_t ends_at);

// Adds a site for the threads of the current path for which `when` holds.
void site_add(translator *t, program_site site, node_id offset, node_id when);
void site_add_unmodelled(translator *t, const char *name);

// object.c. Objects move when one is added.
object *object_at(const translator *t, uint32_t id);
value object_pointer(translator *t, uint32_t id, uint64_t offset);
void objects_start(translator *t);
uint32_t object_of_variable(translator *t, uint32_t id);
uint32_t object_of_null(translator *t, uint32_t parameter);
uint32_t object_of_grid_barrier(translator *t);
uint32_t object_of_local(translator *t, uint32_t frame, const ptx_local *local);
uint32_t object_of_spare(translator *t, const object *frame, uint64_t start, uint64_t bytes);

// frame.c. Turns a frame's address plus a constant into an address in the variable that lies there.
value object_settle(translator *t, value address, uint64_t more, bool is_access);

// private.c: a thread's own memory. `offset` is unknown if its `unknown` holds.
value private_load(translator *t, uint32_t id, value offset, unsigned bytes);
void private_store(translator *t, uint32_t id, value offset, unsigned bytes, value stored, node_id when);
// All that the pointers in it point into.
uint32_t private_targets(translator *t, uint32_t id);

// access.c
typedef struct {
    access_kind kind;
    bool is_volatile, is_ordering, is_within_block;
    value address;
    unsigned address_bits;
    unsigned item_bytes, count;
    value *items; // that it stores or has loaded
    atomic_form form;
} access_request;

void access_run(translator *t, const access_request *wanted);
// Something that is not modelled may write to these objects.
void access_escape(translator *t, uint32_t targets, uint32_t reason);

// instruction.c, operand.c
void instruction_run(translator *t, const ptx_instruction *text);
void operand_write(translator *t, const ptx_operand *operand, value result);
value operand_read(translator *t, const ptx_operand *operand, unsigned bits);
unsigned operand_bits(const translator *t, const ptx_operand *operand);
value operand_lane(translator *t);

#endif
