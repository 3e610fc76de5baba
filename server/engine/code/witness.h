// The first threads that take part in a conflict on the lowest element that has one.
#ifndef GRIDLENS_ENGINE_CODE_WITNESS_H
#define GRIDLENS_ENGINE_CODE_WITNESS_H

#include "engine/code/pass.h"

typedef struct {
    uint64_t thread;
    uint64_t side; // two parties can conflict only if these differ
    uint32_t site;
    int64_t offset;
} witness_party;

// The first party in launch order, and the first of another side.
typedef struct {
    witness_party parties[2];
    unsigned count;
} witness_pair;

// Starts zeroed.
typedef struct {
    uint64_t element;
    bool has_outsiders; // threads of different groups conflict on it
    witness_pair writers;
    // Of a race: the first read that the first writer's own group makes against it, and the first reads that
    // race with other groups.
    witness_pair partner, outside_readers;
} witness;

// Gives whether the element is the lowest so far, and makes it the witness's if so.
bool witness_admits(witness *found, uint64_t element);

// Whether a writer would be the first, or is already.
bool witness_is_first(const witness *found, witness_party writer);

// `partner` is NULL if it has none.
void witness_add_writer(witness *found, witness_party writer, const witness_party *partner);
void witness_add_outside_reader(witness *found, witness_party reader);
void witness_merge(witness *all, const witness *part);

// Two writers, or a writer and then a reader.
void witness_choose(const witness *found, bool is_race, witness_party chosen[2]);

// Searches a launch for the first two threads that write an element at one site.
witness witness_search(inquiry *run, const program_site *site, uint64_t element);

#endif
