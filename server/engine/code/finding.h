// One thing that a check found, and the sentences that explain it.
#ifndef GRIDLENS_ENGINE_CODE_FINDING_H
#define GRIDLENS_ENGINE_CODE_FINDING_H

#include "engine/code/subject.h"

#define FINDING_KINDS(X)                                                                                       \
    X(OUT_OF_BOUNDS, "out_of_bounds")                                                                          \
    X(MISALIGNED, "misaligned")                                                                                \
    X(DIVISION, "division_by_zero")                                                                            \
    X(ASSERTION, "assertion")                                                                                  \
    X(COLLISION, "collision")                                                                                  \
    X(RACE, "race")                                                                                            \
    X(GAP, "gap")                                                                                              \
    X(UNKNOWN, "unknown")

#define FINDING_KIND_ID(id, name) FINDING_##id,
typedef enum { FINDING_KINDS(FINDING_KIND_ID) } finding_kind;
extern const char *const finding_kind_names[];

typedef struct {
    finding_kind kind;
    bool is_certain;
    bool is_allowed; // by what is expected of its buffer
    uint64_t count;
    const program_buffer *memory; // NULL if it has none
    const char *buffer_name;
    uint64_t length; // of the buffer
    bool has_index;
    int64_t index;
    const program_site *sites[2]; // the first, if any, gives its line; each goes with that thread
    uint64_t threads[2];
    unsigned thread_count;
    bool crosses_blocks;      // some of a conflict's threads are in different blocks
    uint32_t wraparound_line; // or 0
    const char *message;
} finding;

static inline bool finding_is_error(const finding *found) {
    return found->is_certain && !found->is_allowed;
}

// Sets the message, in the subject's memory.
void finding_explain(subject *about, finding *found);

// For a request that cannot be answered around a hazard.
_Noreturn void finding_refuse(subject *about, finding *found);

// What a hazard means for a thread that reaches it.
finding finding_of_hazard(const program_site *site, visit_fault fault, bool is_sure);

#endif
