// The first threads that take part in a conflict on the lowest element that has one.
#ifndef GRIDLENS_ENGINE_CODE_WITNESS_H
#define GRIDLENS_ENGINE_CODE_WITNESS_H

#include "engine/code/pass.h"

typedef struct {
    uint64_t thread;
    uint32_t site;
    int64_t offset;
} witness_party;

// The first two different threads in launch order, each at its first site.
typedef struct {
    witness_party parties[2];
    unsigned count;
} witness_pair;

// Starts zeroed.
typedef struct {
    uint64_t element;
    witness_pair writers, readers;
} witness;

void witness_add(witness *found, uint64_t element, bool is_reader, witness_party party);
void witness_merge(witness *all, const witness *part);

// Two different threads: writers, or else a writer and then a reader.
void witness_choose(const witness *found, witness_party chosen[2]);

// Searches a launch for the first two threads that write an element at one site.
witness witness_search(inquiry *run, const program_site *site, uint64_t element);

#endif
