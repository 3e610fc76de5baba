#include "base/budget.h"

#include <inttypes.h>

budget host_budget = {.limit = LIMIT_HOST_MEMORY, .capacity = UINT64_MAX};

bool budget_grow(budget *memory, uint64_t held, uint64_t wanted, problem *fault) {
    uint64_t more = wanted - held;
    if (wanted > memory->capacity - memory->reserve) {
        problem_set(fault, PROBLEM_TOO_MUCH_WORK,
                    "This request needs at least %" PRIu64 " bytes of memory. Send it in smaller parts.",
                    wanted + memory->reserve);
        return limit_explain(fault, memory->limit);
    }
    for (uint64_t used = memory->used; more <= memory->capacity - used;)
        if (atomic_compare_exchange_weak(&memory->used, &used, used + more))
            return true;
    problem_set(
        fault, PROBLEM_UNAVAILABLE,
        "Requests hold all the memory that the server may use. Try again shortly, or send less at once.");
    return limit_explain(fault, memory->limit);
}

void budget_return(budget *memory, uint64_t bytes) {
    memory->used -= bytes;
}
