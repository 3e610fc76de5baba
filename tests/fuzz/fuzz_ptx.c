// A libFuzzer target: any text is either refused with a place, or read into what ptx/module.h promises.
#undef NDEBUG

#include "base/budget.h"
#include "ptx/module.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// Types share their parts, so a whole walk could take exponential time.
enum { MOST_TYPE_VISITS = 200 };

static void check_type(const ptx_type *type, int depth, int *visits) {
    assert(depth <= 64 && *type->name);
    if (++*visits > MOST_TYPE_VISITS)
        return;
    if (type->kind == TYPE_POINTER)
        check_type(type->target, 1, visits);
    if (type->kind == TYPE_ARRAY) {
        assert(type->target->bytes ? type->bytes % type->target->bytes == 0 : !type->bytes);
        check_type(type->target, depth + 1, visits);
    }
    LIST_EACH(member, type->members) {
        assert(member->name && member->offset <= type->bytes);
        assert(member->type->bytes <= type->bytes - member->offset);
        check_type(member->type, depth + 1, visits);
    }
}

static void check_operand(const ptx_module *module, const ptx_function *function, const ptx_operand *operand) {
    assert(operand->kind != OPERAND_NONE);
    assert(operand->kind != OPERAND_REGISTER || operand->id < function->register_bits.count);
    assert(operand->kind != OPERAND_VARIABLE || operand->id < module->variables.count);
    assert(operand->kind != OPERAND_FUNCTION || operand->id < module->functions.count);
    assert(operand->kind != OPERAND_LABEL || operand->id <= function->instructions.count);
    assert(operand->kind != OPERAND_SPECIAL || *operand->name == '%');
    assert(operand->kind != OPERAND_ADDRESS || operand->count);
    assert(operand->kind != OPERAND_PAIR || operand->count == 2);
    for (uint32_t at = 0; at < operand->count; at++)
        check_operand(module, function, &operand->items[at]);
}

static void check_locals(const ptx_module *module, const ptx_function *function) {
    LIST_EACH(local, function->locals) {
        assert(local->name && local->frame < module->variables.count);
        const ptx_variable *frame = &module->variables.items[local->frame];
        assert(frame->space == SPACE_LOCAL && local->offset <= frame->bytes);
        assert(local->type->bytes <= frame->bytes - local->offset);
        assert(local == function->locals.items || local[-1].frame < local->frame ||
               (local[-1].frame == local->frame && local[-1].offset < local->offset));
        check_type(local->type, 1, &(int){0});
    }
}

static void check_function(const ptx_module *module, const ptx_function *function) {
    assert(*function->symbol);
    LIST_EACH(id, function->parameters) {
        assert(*id < module->variables.count && module->variables.items[*id].space == SPACE_PARAMETER);
    }
    LIST_EACH(id, function->results) {
        assert(*id < module->variables.count && module->variables.items[*id].space == SPACE_PARAMETER);
    }
    LIST_EACH(instruction, function->instructions) {
        const ptx_operand *guard = &instruction->guard;
        assert(*instruction->opcode);
        assert(guard->kind == OPERAND_NONE ||
               (guard->kind == OPERAND_REGISTER && function->register_bits.items[guard->id] == 1));
        for (uint32_t at = 0; at < instruction->operand_count; at++)
            check_operand(module, function, &instruction->operands[at]);
    }
    check_locals(module, function);
}

static void check_module(const ptx_module *module) {
    LIST_EACH(variable, module->variables) {
        assert(*variable->symbol && *variable->name && variable->alignment && variable->item_bytes);
        assert(variable->initial_bytes <= variable->bytes && (variable->initial || !variable->initial_bytes));
        if (variable->type) {
            assert(!variable->bytes || variable->type->bytes == variable->bytes);
            check_type(variable->type, 1, &(int){0});
        }
    }
    LIST_EACH(function, module->functions) {
        check_function(module, function);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ptx_module module = {0};
    problem fault = {0};
    if (ptx_read(&module, (const char *)data, size, size % 4 ? "seed.cu" : NULL, &fault)) {
        check_module(&module);
    } else {
        assert(fault.code == PROBLEM_COMPILE_ERROR && *fault.detail);
        assert(fault.place.line && fault.place.column && fault.place.offset <= size);
    }
    ptx_free(&module);
    assert(!host_budget.used);
    return 0;
}

// DWARF is written as decimal bytes, and mutations of text seldom turn one number into another.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t bits = seed * 0x9E3779B97F4A7C15;
    size_t start = size ? (bits >> 40) % size : 0, end = 0;
    while (start < size && !isdigit(data[start]))
        start++;
    for (end = start; end < size && isdigit(data[end]);)
        end++;
    char number[4];
    size_t length = (size_t)snprintf(number, sizeof number, "%u", (uint8_t)(bits >> 32) >> (bits >> 30 & 3));
    if (seed % 2 || start == end || size - (end - start) + length > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, number, length);
    return size - (end - start) + length;
}
