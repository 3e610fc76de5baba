#include "base/budget.h"

#include "base/share.h"

#include <inttypes.h>

budget host_budget = {.limit = LIMIT_HOST_MEMORY, .capacity = UINT64_MAX};

static bool take(_Atomic uint64_t *counter, uint64_t more, uint64_t capacity) {
    for (uint64_t used = *counter; more <= capacity - used;)
        if (atomic_compare_exchange_weak(counter, &used, used + more))
            return true;
    return false;
}

static uint64_t user_capacity(const budget *memory) {
    return memory->capacity / 100 * limit_of(LIMIT_USER_MEMORY);
}

static bool could_fit(uint64_t wanted, uint64_t capacity, uint64_t reserve, limit_id id, problem *fault) {
    if (wanted <= capacity - reserve)
        return true;
    problem_set(fault, PROBLEM_TOO_MUCH_WORK,
                "This request needs at least %" PRIu64 " bytes of memory. Send it in smaller parts.",
                wanted + reserve);
    return limit_explain(fault, id);
}

static bool charge_user(const budget *memory, uint64_t held, uint64_t wanted, problem *fault) {
    if (!share_is_limited(share_current))
        return true;
    uint64_t capacity = user_capacity(memory);
    if (!could_fit(wanted, capacity, MIN(memory->reserve, capacity / 2), LIMIT_USER_MEMORY, fault))
        return false;
    if (take(&share_current->held[memory->number], wanted - held, capacity))
        return true;
    problem_set(
        fault, PROBLEM_OVER_SHARE,
        "Your requests hold all the memory that one user may. Wait for one to end, or send less at once.");
    return limit_explain(fault, LIMIT_USER_MEMORY);
}

static void credit_user(const budget *memory, uint64_t bytes) {
    if (share_is_limited(share_current))
        share_current->held[memory->number] -= bytes;
}

bool budget_grow(budget *memory, uint64_t held, uint64_t wanted, problem *fault) {
    if (!could_fit(wanted, memory->capacity, memory->reserve, memory->limit, fault) ||
        !charge_user(memory, held, wanted, fault))
        return false;
    if (take(&memory->used, wanted - held, memory->capacity))
        return true;
    credit_user(memory, wanted - held);
    problem_set(
        fault, PROBLEM_UNAVAILABLE,
        "Requests hold all the memory that the server may use. Try again shortly, or send less at once.");
    return limit_explain(fault, memory->limit);
}

void budget_return(budget *memory, uint64_t bytes) {
    memory->used -= bytes;
    credit_user(memory, bytes);
}

bool budget_is_tight(const budget *memory) {
    return memory->used > memory->capacity / 2 ||
           share_current->held[memory->number] > user_capacity(memory) / 2;
}
