// flow_inline: cuts functions into blocks, and gives each call a copy of its function's.
#include "ptx/translate/flow.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 1 << 21, MOST_RECURSION = 8, DEEPEST_CALL = 256 };

typedef struct {
    arena *memory;
    flow *made;
    const ptx_module *module;
    flow_outline *outlines;
    uint64_t instructions;
} inliner;

bool flow_is_named(const ptx_instruction *instruction, const char *name) {
    size_t length = strlen(name);
    return strncmp(instruction->opcode, name, length) == 0 && strchr(".", instruction->opcode[length]);
}

flow_call flow_read_call(const ptx_instruction *call) {
    flow_call parts = {0};
    const ptx_operand *next = call->operands;
    uint32_t at = 0;
    if (at < call->operand_count && next[at].kind == OPERAND_LIST)
        parts.results = next[at++];
    if (at < call->operand_count)
        parts.target = next[at++];
    if (at < call->operand_count && next[at].kind == OPERAND_LIST)
        parts.arguments = next[at];
    return parts;
}

static bool ends_block(const ptx_instruction *instruction) {
    static const char *const names[] = {"bra", "brx", "call", "ret", "exit"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (flow_is_named(instruction, names[i]))
            return true;
    return false;
}

static void mark_labels(flow_outline *outline, const ptx_operand *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i].kind == OPERAND_LABEL)
            outline->starts_block[operands[i].id] = true;
        if (operands[i].kind == OPERAND_LIST)
            mark_labels(outline, operands[i].items, operands[i].count);
    }
}

typedef struct {
    flow_outline *outline;
    uint32_t *first_block; // of each register, from 1
    uint32_t block;
    bool is_guarded;
} register_uses;

static void note_use(register_uses *uses, const ptx_operand *operand, bool is_result) {
    for (uint32_t i = 0; operand->kind >= OPERAND_ADDRESS && i < operand->count; i++)
        note_use(uses, &operand->items[i], is_result && operand->kind != OPERAND_ADDRESS);
    if (operand->kind != OPERAND_REGISTER)
        return;
    bool *is_short_lived = &uses->outline->is_short_lived[operand->id];
    if (!uses->first_block[operand->id]) {
        uses->first_block[operand->id] = uses->block;
        *is_short_lived = is_result;
    }
    *is_short_lived &= uses->first_block[operand->id] == uses->block && !(is_result && uses->is_guarded);
}

static const flow_outline *outline_of(inliner *job, const ptx_function *function) {
    flow_outline *outline = &job->outlines[function - job->module->functions.items];
    if (outline->lines)
        return outline;
    uint32_t count = function->instructions.count, line = 0;
    *outline =
        (flow_outline){ARENA_NEW(job->memory, bool, count + 1), ARENA_NEW(job->memory, uint32_t, count + 1),
                       ARENA_NEW(job->memory, bool, function->register_bits.count), .is_library = false};
    for (uint32_t at = 0; at < count; at++) {
        const ptx_instruction *instruction = &function->instructions.items[at];
        outline->lines[at] = line = instruction->line ? instruction->line : line;
        outline->first_line = outline->first_line ? outline->first_line : line;
        outline->starts_block[at + 1] |= ends_block(instruction);
        mark_labels(outline, instruction->operands, instruction->operand_count);
    }
    outline->lines[count] = line;
    outline->is_library = line == 0;
    register_uses uses = {outline, ARENA_NEW(job->memory, uint32_t, function->register_bits.count), 1, false};
    for (uint32_t at = 0; at < count; at++) {
        const ptx_instruction *instruction = &function->instructions.items[at];
        uses.block += outline->starts_block[at];
        uses.is_guarded = instruction->guard.kind != OPERAND_NONE;
        note_use(&uses, &instruction->guard, false);
        for (uint32_t i = instruction->operand_count; i-- > 0;)
            note_use(&uses, &instruction->operands[i], i == 0);
    }
    return outline;
}

static uint32_t block_at(inliner *job, uint32_t frame, uint32_t instruction) {
    uint32_t *known = &job->made->frames.items[frame].blocks[instruction];
    if (!*known)
        *known = LIST_ADD(job->memory, job->made->blocks, (flow_block){.frame = frame, .first = instruction});
    return *known;
}

// Gives its first block.
static uint32_t add_frame(inliner *job, flow_frame frame) {
    job->instructions += frame.function->instructions.count + 1;
    if (job->instructions > MOST_INSTRUCTIONS)
        graph_refuse(job->memory);
    frame.outline = outline_of(job, frame.function);
    frame.blocks = ARENA_NEW(job->memory, uint32_t, frame.function->instructions.count + 1);
    return block_at(job, LIST_ADD(job->memory, job->made->frames, frame), 0);
}

static bool are_variables(const ptx_operand *list, uint32_t count) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].kind != OPERAND_VARIABLE)
            return false;
    return list->count == count;
}

// NULL if the call stays an instruction.
static const ptx_function *function_to_inline(const inliner *job, uint32_t frame, const ptx_instruction *call) {
    flow_call parts = flow_read_call(call);
    if (parts.target.kind != OPERAND_FUNCTION)
        return NULL;
    const ptx_function *callee = &job->module->functions.items[parts.target.id];
    const flow_frame *frames = job->made->frames.items;
    uint32_t depth = 0, repeats = 0;
    for (; frame; frame = frames[frame].caller, depth++)
        repeats += frames[frame].function == callee;
    bool fits = are_variables(&parts.arguments, callee->parameters.count) &&
                are_variables(&parts.results, callee->results.count);
    return callee->has_body && fits && depth < DEEPEST_CALL && repeats < MOST_RECURSION ? callee : NULL;
}

static void add_edge(inliner *job, uint32_t from, uint32_t to, int32_t when) {
    LIST_ADD(job->memory, job->made->blocks.items[from].edges, (flow_edge){to, when});
}

// Adds the edges of an instruction that ends a block. False if it is none that can be followed.
static bool follow(inliner *job, uint32_t block, uint32_t frame_id, uint32_t at) {
    const flow_frame frame = job->made->frames.items[frame_id];
    const ptx_instruction *last = &frame.function->instructions.items[at];
    const ptx_operand *operands = last->operands;
    const ptx_function *callee = flow_is_named(last, "call") ? function_to_inline(job, frame_id, last) : NULL;
    bool is_guarded = last->guard.kind != OPERAND_NONE;
    int32_t when = is_guarded ? EDGE_GUARDED : EDGE_ALWAYS;
    if (callee) {
        flow_frame inner = {
            callee, NULL, last, frame_id, flow_line(&frame, at), block_at(job, frame_id, at + 1), NULL};
        add_edge(job, block, add_frame(job, inner), when);
    } else if (flow_is_named(last, "ret") || flow_is_named(last, "exit")) {
        add_edge(job, block, flow_is_named(last, "ret") ? frame.returns_to : FLOW_END, when);
    } else if (flow_is_named(last, "bra") && last->operand_count == 1 && operands[0].kind == OPERAND_LABEL) {
        add_edge(job, block, block_at(job, frame_id, operands[0].id), when);
    } else if (flow_is_named(last, "brx") && last->operand_count == 2 && operands[1].kind == OPERAND_LIST &&
               operands[1].count > 0 && !is_guarded) {
        for (uint32_t i = 0; i < operands[1].count; i++) {
            const ptx_operand *label = &operands[1].items[i];
            add_edge(job, block, label->kind == OPERAND_LABEL ? block_at(job, frame_id, label->id) : FLOW_END,
                     (int32_t)i);
        }
    } else {
        return false;
    }
    if (is_guarded)
        add_edge(job, block, block_at(job, frame_id, at + 1), EDGE_UNGUARDED);
    job->made->blocks.items[block].ending = last;
    return true;
}

static void finish_block(inliner *job, uint32_t id) {
    const flow_block block = job->made->blocks.items[id];
    const flow_frame frame = job->made->frames.items[block.frame];
    uint32_t count = frame.function->instructions.count, end = block.first;
    while (end < count && (end == block.first || !frame.outline->starts_block[end]))
        end++;
    if (end > block.first && follow(job, id, block.frame, end - 1))
        end--;
    else
        add_edge(job, id, end < count ? block_at(job, block.frame, end) : frame.returns_to, EDGE_ALWAYS);
    job->made->blocks.items[id].end = end;
}

void flow_inline(arena *memory, flow *made, const ptx_module *module, const ptx_function *kernel) {
    inliner job = {memory, made, module, ARENA_NEW(memory, flow_outline, module->functions.count), 0};
    LIST_ADD(memory, made->blocks, (flow_block){.kind = BLOCK_SINK});
    // The kernel's first block may head a loop, so an empty one comes before it.
    LIST_ADD(memory, made->blocks, (flow_block){.kind = BLOCK_CODE});
    add_edge(&job, FLOW_START, add_frame(&job, (flow_frame){.function = kernel}), EDGE_ALWAYS);
    for (uint32_t id = FLOW_START + 1; id < made->blocks.count; id++)
        finish_block(&job, id);
}
