// Runs a slice for all threads of a block together, and shows each site to an observer.
#ifndef GRIDLENS_PTX_INTERPRETER_H
#define GRIDLENS_PTX_INTERPRETER_H

#include "ptx/slice.h"

typedef struct {
    layout launch;
    const uint64_t *inputs;
    const visit_buffer *buffers;
    uint64_t most_steps;
} program_setting;

// A site that some threads of a block may reach. Each array has an item for every thread.
typedef struct {
    const program_site *site;
    uint64_t block, first_thread; // in launch order
    uint32_t count;
    const uint64_t *offsets, *epochs;
    const uint64_t *may, *sure; // each 0 or 1
    bool are_all_sure;
} site_visit;

typedef struct interpreter interpreter;

// Starts zeroed but for the first group. One thread at a time may use it.
struct interpreter {
    const slice *steps;
    const program_setting *setting;
    void (*observe)(void *context, const site_visit *seen);
    void (*breathe)(void *context);                       // if set, called now and then in long loops
    void (*trace)(void *context, const slice_step *step); // if set, called before each step's effect
    void *context;

    uint32_t lanes, stride;
    uint64_t *registers;
    uint8_t *shapes; // of the registers
    known_byte *local;
    uint64_t *running, *spent, *masks;
    bool has_halted;
    uint64_t block, common_spent, most_spent, rounds;
    axes position;
};

void interpreter_start(interpreter *machine, arena *memory);
void interpreter_run(interpreter *machine, uint64_t block);

uint64_t interpreter_read(const interpreter *machine, uint32_t reg, uint32_t slot);

#endif
