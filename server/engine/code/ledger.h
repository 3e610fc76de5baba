// The accesses of one group of threads to one buffer, and which of them conflict. A group is a block, or the
// blocks that a cluster's or a grid's barrier joins.
#ifndef GRIDLENS_ENGINE_CODE_LEDGER_H
#define GRIDLENS_ENGINE_CODE_LEDGER_H

#include "engine/code/pagemap.h"
#include "ptx/interpreter.h"

enum { LEVEL_POSSIBLE, LEVEL_CERTAIN, LEVELS };
enum { CONFLICT_COLLISION, CONFLICT_RACE, CONFLICT_KINDS };

static inline unsigned conflict_flag(unsigned level, unsigned kind) {
    return 1U << (level * CONFLICT_KINDS + kind);
}

// What two kinds of access by different threads make, if nothing orders them; else CONFLICT_KINDS.
static inline unsigned conflict_between(unsigned a, unsigned b) {
    return a == b && a != ACCESS_WRITE            ? CONFLICT_KINDS
           : a == ACCESS_READ || b == ACCESS_READ ? CONFLICT_RACE
                                                  : CONFLICT_COLLISION;
}

typedef struct {
    uint32_t earlier; // the entry before it in the same place, plus one
    uint32_t member;  // its thread within the group
    uint32_t site;
    uint32_t fewest, most; // barriers before it
    uint32_t time, view;   // within its warp
    uint8_t kind;
    bool is_firm;                 // it surely happens, and is not volatile
    uint8_t flags, outside_flags; // all its conflicts, and those with other groups
    uint8_t skew;                 // grains from the start of its access
} ledger_entry;

// For each lane of a warp, the time before which its accesses are surely, and possibly, ordered before a
// thread's.
typedef struct {
    uint32_t known[LEVELS][WARP_LANES];
} warp_view;

typedef struct ledger ledger;

// Starts zeroed but for the first group.
struct ledger {
    arena *memory;
    uint32_t lanes, members;
    unsigned closing_sync; // the kind of site that orders the group's blocks
    // Says which kinds of access other groups make to a grain, as a bit each, at a level. May be NULL.
    unsigned (*outside)(void *context, uint64_t grain, unsigned level);
    void (*report)(void *context, uint64_t grain, const ledger_entry *entry);
    void *context;

    LIST(ledger_entry) entries;
    pagemap places; // the owner of each grain in each phase, above its last entry plus one
    keymap seen;
    uint64_t first_page; // of grains
    bool has_more_pages;
    uint8_t flags_against[1 << ACCESS_KINDS][ACCESS_KINDS]; // of an access, given the kinds that others make
    uint32_t tidy_at;                                       // so many entries
    LIST(warp_view) views;
    LIST(ledger_entry *) order;
    uint32_t *view_of, *position_of;
    ledger_entry **latest;
    bool *was_missed;
    uint32_t first_member, time, phase;
    bool has_hidden_order;
};

void ledger_start(ledger *book);

// Begins the block whose first thread is this member. The first also begins a group.
void ledger_begin_block(ledger *book, uint32_t first_member, bool has_hidden_order);

// Whether a site is a barrier after which all that came before can be settled.
bool ledger_is_settled_by(const ledger *book, const site_visit *seen);

// Takes a site that is not an access, and gives whether it settled the ledger.
bool ledger_sync(ledger *book, const site_visit *seen);

// Takes one grain of one thread's access.
void ledger_add(ledger *book, const site_visit *seen, uint32_t slot, uint64_t grain, unsigned skew);

// Whether it holds so much that the group should be taken in parts, each of whole pages of grains.
bool ledger_is_full(const ledger *book);

// Reports each entry that is in a conflict, and forgets them all. An entry may have been reported before.
void ledger_settle(ledger *book);
void ledger_forget(ledger *book);

// While an entry is reported: the first thread's read that races with it, or NULL if its group has none.
const ledger_entry *ledger_first_reader(const ledger *book, const ledger_entry *write, unsigned level);

#endif
