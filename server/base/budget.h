// An amount of memory that all requests share. Any thread may use one.
#ifndef GRIDLENS_BASE_BUDGET_H
#define GRIDLENS_BASE_BUDGET_H

#include "base/limit.h"

#include <stdatomic.h>

typedef struct {
    limit_id limit;
    unsigned number; // 0 for the host's, and below SHARE_BUDGETS
    uint64_t capacity;
    uint64_t reserve; // that no one holder may take, so that a lone request always has room for its slabs
    _Atomic uint64_t used;
} budget;

extern budget host_budget;

// Grows one holder's part, and charges it to the thread's current user, who must also be the one to return it.
// The refusal says whether trying again can help.
bool budget_grow(budget *memory, uint64_t held, uint64_t wanted, problem *fault);
void budget_return(budget *memory, uint64_t bytes);

// Whether over half is taken, of the budget or of the current user's share of it.
bool budget_is_tight(const budget *memory);

#endif
