#include "base/arena.h"

#include "base/budget.h"
#include "base/machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_SHARED_CHUNK = 1 << 20 };

typedef struct arena_chunk {
    struct arena_chunk *older;
    max_align_t data[];
} arena_chunk;

bool arena_try(arena *memory, void (*work)(void *context), void *context, problem *fault) {
    jmp_buf escape;
    const arena outer = *memory;
    memory->escape = &escape;
    memory->fault = fault;
    if (setjmp(escape)) {
        arena_follow(memory, &outer);
        return false;
    }
    work(context);
    arena_follow(memory, &outer);
    return true;
}

void arena_follow(arena *memory, const arena *leader) {
    memory->escape = leader->escape;
    memory->fault = leader->fault;
}

void arena_refuse(arena *memory) {
    longjmp(*memory->escape, 1);
}

static char *add_chunk(arena *memory, size_t bytes) {
    if (!budget_grow(&host_budget, memory->bytes, memory->bytes + bytes, memory->fault))
        arena_refuse(memory);
    memory->bytes += bytes;
    arena_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk) {
        problem_no_memory(memory->fault);
        arena_refuse(memory);
    }
    machine_prefer_huge_pages(chunk);
    chunk->older = memory->chunks;
    memory->chunks = chunk;
    return (char *)chunk->data;
}

void *arena_take(arena *memory, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        bytes = SIZE_MAX / 4;
    bytes = roundup(MAX(bytes, 1), _Alignof(max_align_t));
    if (bytes > (size_t)(memory->end - memory->next)) {
        size_t usual = MIN(MAX(memory->bytes, SMALLEST_CHUNK), LARGEST_SHARED_CHUNK);
        if (bytes > usual / 4)
            return add_chunk(memory, bytes);
        memory->next = add_chunk(memory, usual);
        memory->end = memory->next + usual;
    }
    memory->next += bytes;
    return memory->next - bytes;
}

char *arena_text(arena *memory, const char *text, size_t length) {
    return memcpy(arena_take(memory, length + 1, 1), text, length);
}

char *arena_print(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_take(memory, bytes, 1);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(arena *memory, void *items, uint32_t *capacity, size_t size) {
    size_t wanted = *capacity ? 2 * (size_t)*capacity : 4;
    void *grown = arena_take(memory, wanted > UINT32_MAX ? SIZE_MAX : wanted, size);
    if (items)
        memcpy(grown, items, *capacity * size);
    *capacity = (uint32_t)wanted;
    return grown;
}

uint64_t arena_disown(arena *memory) {
    uint64_t bytes = memory->bytes;
    budget_return(&host_budget, bytes);
    memory->bytes = 0;
    return bytes;
}

void arena_free(arena *memory) {
    for (arena_chunk *chunk; (chunk = memory->chunks); free(chunk))
        memory->chunks = chunk->older;
    arena_disown(memory);
    *memory = (arena){0};
}
