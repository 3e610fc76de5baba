// One pass over a launch on all cores. Its workers give way every few milliseconds, so that other requests get
// their turn, and it ends early when its time is up.
#ifndef GRIDLENS_ENGINE_CODE_PASS_H
#define GRIDLENS_ENGINE_CODE_PASS_H

#include "engine/code/subject.h"

// What the passes over one program have in common. They run within arena_try on the subject's memory.
typedef struct {
    subject *about;
    const program *code;
    program_setting setting;
    uint64_t blocks; // that are looked at
    bool is_cut_off; // after a block that stalled
    arena stage;     // for what one stage alone needs
} inquiry;

// Refuses a launch past the limit on threads, if `threads` of it are to be looked at.
void inquiry_open(inquiry *run, subject *about, const program *code, uint64_t threads);
void inquiry_end_stage(inquiry *run);
void inquiry_close(inquiry *run);

// False once the request is abandoned, or its time is up. Any thread may ask.
bool inquiry_may_go_on(const inquiry *run, problem *fault);

// Of a buffer, in elements.
static inline uint64_t inquiry_length_of(const inquiry *run, uint32_t id) {
    return run->setting.buffers[id].bytes / run->code->buffers.items[id].element_bytes;
}

// A flag for each site, all clear, that lasts for the stage.
bool *inquiry_choose_sites(inquiry *run);

// The same with a flag set for each access.
bool *inquiry_choose_accesses(inquiry *run);

// The bytes that one stage may take for its maps of buffers. A buffer that needs more is taken in windows.
uint64_t inquiry_room(void);

typedef struct pass pass;

// The first member of what each kind of pass keeps for a worker, which starts zeroed.
typedef struct {
    task task;
    pass *owner;
    arena memory;
    interpreter machine; // its context is this worker
    struct leaper *leaps;
    uint64_t batch; // of items that it takes at once
    double slice_ms;
    problem fault;
} pass_worker;

// The first member of what each kind of pass shares. Items are begun in rising order.
struct pass {
    inquiry *run;
    const bool *sites; // that the observer wants; it also sees those that stop a thread
    bool with_epochs;
    size_t worker_bytes;
    void (*start)(pass_worker *worker);                   // if set
    void (*run_item)(pass_worker *worker, uint64_t item); // if not set, an item is a block
    visit_observer *observe;                              // its context is the worker
    void (*finish)(pass_worker *worker); // if set, on the pass's own thread; it may add to the stage's memory
    const bool *leapable; // if set, the sites whose visits may stand for several rounds, and so be out of order
    bool joins_blocks;    // a visit may span several blocks, as many as the interpreter's `span`
    bool is_serial;
    const uint64_t *sums; // if set, of each item from this one on; those with 0 are passed over
    uint64_t first_summed;

    uint64_t last_end; // as it was given
    _Atomic uint64_t next, end;
    atomic_bool has_ended; // by pass_end_at
    const slice *steps;
};

void pass_run(pass *job, uint64_t first, uint64_t end);

// The blocks that a pass runs together, if it joins them.
uint32_t pass_span(const inquiry *run, const slice *steps);

// No item from this one on is needed, though some may be run.
void pass_end_at(pass *job, uint64_t item);

#endif
