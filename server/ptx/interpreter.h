// Runs a slice for all threads of a block together, or of several small blocks, and shows each site to an
// observer.
#ifndef GRIDLENS_PTX_INTERPRETER_H
#define GRIDLENS_PTX_INTERPRETER_H

#include "ptx/slice.h"

typedef struct {
    layout launch;
    const uint64_t *inputs;
    const visit_buffer *buffers;
    uint64_t most_steps;
} program_setting;

// A site that some of those threads may reach. Each array has an item for every thread.
typedef struct {
    const program_site *site;
    uint64_t block, first_thread; // the first of each, in launch order
    uint32_t count;
    const uint64_t *offsets, *epochs;
    const uint64_t *may, *sure; // each 0 or 1
    bool are_all_sure;
    uint64_t rounds; // of a loop that it stands for. In each, offsets and epochs move by the strides
    int64_t stride, epoch_stride;
} site_visit;

typedef void visit_observer(void *context, const site_visit *seen);

typedef struct interpreter interpreter;

// Starts zeroed but for the first group. One thread at a time may use it.
struct interpreter {
    const slice *steps;
    const program_setting *setting;
    visit_observer *observe;
    void (*breathe)(void *context);                       // if set, called now and then in long loops
    void (*trace)(void *context, const slice_step *step); // if set, called before each step's effect
    void (*end_round)(void *context, const slice_step *repeat, bool goes_on); // if set
    void *context;
    uint32_t span; // blocks that run together; 0 is taken for 1. It may be lowered between runs

    // What visits say of their rounds. The hooks may change these.
    uint64_t weight;
    int64_t visit_stride, visit_epoch_stride;

    uint32_t block_lanes, lanes, stride;
    uint64_t *registers;
    uint8_t *shapes; // of the registers
    known_byte *local;
    uint64_t *running, *spent, *masks;
    uint64_t *block_of; // each lane, from the first block of the span
    uint64_t *round_of; // each loop, by its site. It is not exact for a loop within a leap
    bool has_halted;
    uint64_t block, common_spent, most_spent, rounds; // the last since a breath
    uint64_t played;                                  // as most_spent, but with each leap as one round
    axes position;
};

void interpreter_start(interpreter *machine, arena *memory);
void interpreter_run(interpreter *machine, uint64_t block);

// A value that all threads share is computed once, and copied to the other lanes only when it is needed there.
enum { SHAPE_SINGLE, SHAPE_FILLED, SHAPE_SPREAD };

// False only if all lanes are equal.
static inline bool interpreter_is_spread(const interpreter *machine, uint32_t reg) {
    return machine->shapes[reg] == SHAPE_SPREAD;
}

static inline uint64_t interpreter_read(const interpreter *machine, uint32_t reg, uint32_t slot) {
    return machine->registers[(size_t)reg * machine->stride + (interpreter_is_spread(machine, reg) ? slot : 0)];
}

// A register's first `count` lanes.
const uint64_t *interpreter_lanes(interpreter *machine, uint32_t reg, uint32_t count);

// Adds to each of its lanes.
void interpreter_add(interpreter *machine, uint32_t reg, uint64_t amount);

#endif
