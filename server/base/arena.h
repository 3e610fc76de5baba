// Memory that is freed all at once, for readers and translators that make many small things. They need not
// check each allocation: one that fails, like any other refusal, jumps back to where the work began.
#ifndef GRIDLENS_BASE_ARENA_H
#define GRIDLENS_BASE_ARENA_H

#include "base/problem.h"

#include <setjmp.h>
#include <stddef.h>

// Starts zeroed. One thread at a time may add to it. Its memory counts against the host's budget.
typedef struct {
    struct arena_chunk *chunks;
    char *next, *end;
    uint64_t bytes;
    jmp_buf *escape;
    problem *fault;
} arena;

// Calls `work`, which alone may add to the arena. False if it was refused.
bool arena_try(arena *memory, void (*work)(void *context), void *context, problem *fault);

// Lets the work of another arena's arena_try add to this one too.
void arena_follow(arena *memory, const arena *leader);

// Ends arena_try, whose problem has been set through `memory->fault`.
_Noreturn void arena_refuse(arena *memory);

// Zeroed, and aligned for any type.
__attribute__((returns_nonnull)) void *arena_take(arena *memory, size_t count, size_t size);

// A terminated copy.
char *arena_text(arena *memory, const char *text, size_t length);
PRINTF_LIKE(2) char *arena_print(arena *memory, const char *format, ...);

// Takes a finished arena off the host's budget, for a cache that has a cap of its own. Gives its size.
uint64_t arena_disown(arena *memory);

void arena_free(arena *memory);

#define ARENA_NEW(memory, type, count) ((type *)arena_take(memory, count, sizeof(type)))

// A growing array, which starts zeroed. Its items move when it grows.
#define LIST(type)                                                                                             \
    struct {                                                                                                   \
        type *items;                                                                                           \
        uint32_t count, capacity;                                                                              \
    }

void *arena_grow(arena *memory, void *items, uint32_t *capacity, size_t size);

// Appends a value and gives its position.
#define LIST_ADD(memory, list, ...)                                                                            \
    __extension__({                                                                                            \
        __typeof__(*(list).items) added_ = __VA_ARGS__;                                                        \
        if ((list).count == (list).capacity)                                                                   \
            (list).items = arena_grow(memory, (list).items, &(list).capacity, sizeof(__typeof__(added_)));     \
        (list).items[(list).count] = added_;                                                                   \
        (list).count++;                                                                                        \
    })

#define LIST_EACH(item, list)                                                                                  \
    for (__auto_type(item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

#endif
