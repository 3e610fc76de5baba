// The objects that pointers point into, each made when it is first named.
#include "ptx/translate/translator.h"

enum { LARGEST_IN_CELLS = 4096, LARGEST_PRIVATE = 512 << 10, MOST_OBJECTS = 1 << 18 };

// Keys of objects, above a frame and then a variable.
enum { KEY_VARIABLE = 1, KEY_LOCAL, KEY_SPARE, KEY_NULL, KEY_DYNAMIC, KEY_GRID_BARRIER };

static uint64_t *known_object(translator *t, uint64_t kind, uint64_t frame, uint64_t which) {
    return keymap_at(t->lasting, &t->object_of, kind << 60 | frame << 36 | which);
}

object *object_at(const translator *t, uint32_t id) {
    return &t->objects.items[id];
}

value object_pointer(translator *t, uint32_t id, uint64_t offset) {
    value pointer = value_constant(t, object_at(t, id)->base + offset);
    pointer.targets = object_at(t, id)->alone;
    return pointer;
}

static uint32_t add_buffer(translator *t, program_buffer memory) {
    program *code = t->g->code;
    if (memory.bytes % memory.element_bytes) {
        memory.element_bytes = 1;
        memory.counts_bytes = true;
    }
    memory.name = arena_text(&code->memory, memory.name, strlen(memory.name));
    return LIST_ADD(&code->memory, code->buffers, memory);
}

// Shared addresses must fit 32 bits.
static uint32_t add_object(translator *t, object made, bool is_shared) {
    uint32_t id = t->objects.count;
    t->shared_count += is_shared;
    if (id == MOST_OBJECTS || t->shared_count >> (32 - SHARED_SPAN_BITS))
        graph_refuse(t->lasting);
    made.span_bits = is_shared ? SHARED_SPAN_BITS : SPAN_BITS;
    made.base = (uint64_t)(is_shared ? t->shared_count : id + 1) << made.span_bits;
    target_set alone = {ARENA_NEW(t->lasting, uint32_t, 1), 1};
    alone.objects[0] = id;
    made.alone = LIST_ADD(t->lasting, t->sets, alone);
    return LIST_ADD(t->lasting, t->objects, made);
}

static uint32_t add_private(translator *t, uint64_t bytes, uint32_t memory, bool is_library) {
    if (bytes > LARGEST_PRIVATE)
        graph_refuse(t->lasting);
    object made = {OBJECT_PRIVATE, .bytes = bytes, .buffer = memory, .is_library = is_library};
    made.is_indexed = bytes > LARGEST_IN_CELLS;
    if (!made.is_indexed) {
        made.first_cell = cells_take(t, bytes);
        made.edges = ARENA_NEW(t->lasting, uint8_t, bytes + 1);
    }
    return add_object(t, made, false);
}

void objects_start(translator *t) {
    LIST_ADD(t->lasting, t->sets, (target_set){0});
    LIST_EACH(argument, t->shape->buffers) {
        uint32_t memory = add_buffer(t, (program_buffer){argument->name, SPACE_GLOBAL, argument->element_bytes,
                                                         argument->counts_bytes, .is_listed = true});
        add_object(t, (object){OBJECT_BUFFER, .buffer = memory, .has_values = argument->has_values}, false);
    }
    for (uint32_t i = 0; i < t->shape->fields.count; i++)
        if (t->shape->fields.items[i].kind == FIELD_BUFFER)
            object_at(t, t->shape->fields.items[i].buffer)->size_input = INPUT_ARGUMENTS + i;
}

static uint64_t element_bytes_of(const ptx_type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return MAX(type->bytes, 1);
}

static bool keeps_initialiser(const translator *t, const ptx_variable *variable, bool is_library) {
    bool is_constant = variable->space == SPACE_CONSTANT;
    if (t->notes)
        return is_library || !text_may_change(t->notes, variable->name, is_constant);
    unsigned kernels = 0;
    LIST_EACH(function, t->module->functions)
    kernels += function->is_kernel;
    return is_constant || is_library || kernels == 1;
}

static uint32_t add_variable(translator *t, const ptx_variable *variable) {
    bool is_shared = variable->space == SPACE_SHARED;
    bool is_library =
        t->notes ? !variable->is_users && !is_shared : strncmp(variable->symbol, "__cudart", 8) == 0;
    program_buffer memory = {variable->name,
                             variable->space,
                             MAX(variable->item_bytes, 1),
                             variable->declared == TYPE_OPAQUE,
                             !is_library,
                             .bytes = variable->bytes};
    memory.is_dynamic = is_shared && variable->bytes == 0;
    memory.constants = variable->initial && keeps_initialiser(t, variable, is_library) ? variable : NULL;
    if (variable->type) {
        memory.element_bytes = element_bytes_of(variable->type);
        memory.counts_bytes = false;
    } else if (memory.counts_bytes) {
        uint64_t declared = is_shared && t->notes ? text_shared_element_bytes(t->notes, variable->name) : 0;
        memory.infers_element = t->notes && (!declared || memory.bytes % declared);
        memory.element_bytes = !t->notes ? 1 : memory.infers_element ? variable->alignment : declared;
        memory.counts_bytes = !t->notes;
    }
    object made = {OBJECT_BUFFER,
                   .bytes = memory.bytes,
                   .buffer = add_buffer(t, memory),
                   .is_library = is_library,
                   .size_input = memory.is_dynamic ? INPUT_SHARED_BYTES : 0,
                   .has_values = memory.constants};
    return add_object(t, made, is_shared);
}

// A function's parameters and results are the variables that its caller passed.
static bool find_in_caller(const flow_frame *frame, uint32_t *variable) {
    flow_call call = flow_read_call(frame->call);
    for (int is_result = 0; is_result < 2; is_result++) {
        const uint32_t *declared =
            is_result ? frame->function->results.items : frame->function->parameters.items;
        const ptx_operand *passed = is_result ? &call.results : &call.arguments;
        for (uint32_t i = 0; i < passed->count; i++) {
            if (declared[i] == *variable) {
                *variable = passed->items[i].id;
                return true;
            }
        }
    }
    return false;
}

static uint32_t add_unlisted(translator *t, const char *name, uint64_t bytes) {
    return add_buffer(t, (program_buffer){name, SPACE_LOCAL, 1, true, .bytes = bytes});
}

uint32_t object_of_variable(translator *t, uint32_t id) {
    const ptx_variable *variable = &t->module->variables.items[id];
    bool is_private = variable->space == SPACE_LOCAL || variable->space == SPACE_PARAMETER;
    uint32_t frame = is_private ? t->frame : 0;
    while (variable->space == SPACE_PARAMETER && frame && find_in_caller(&t->flow.frames.items[frame], &id))
        frame = t->flow.frames.items[frame].caller;
    variable = &t->module->variables.items[id];
    // All arrays of dynamic shared memory start at the same place.
    uint64_t *known = variable->space == SPACE_SHARED && variable->bytes == 0
                          ? known_object(t, KEY_DYNAMIC, 0, 0)
                          : known_object(t, KEY_VARIABLE, frame, id);
    if (!*known && variable->space == SPACE_LOCAL)
        *known =
            1 + add_object(t, (object){OBJECT_FRAME, .bytes = variable->bytes, .frame = frame, .variable = id},
                           false);
    else if (!*known && is_private)
        *known = 1 + add_private(t, variable->bytes,
                                 frame ? PROGRAM_NO_BUFFER : add_unlisted(t, variable->name, variable->bytes),
                                 false);
    else if (!*known)
        *known = 1 + add_variable(t, variable);
    return (uint32_t)*known - 1;
}

uint32_t object_of_null(translator *t, uint32_t parameter) {
    uint64_t *known = known_object(t, KEY_NULL, 0, parameter);
    if (!*known) {
        program_buffer none = {t->module->variables.items[parameter].name, SPACE_GLOBAL, 1, true,
                               .is_null = true};
        *known = 1 + add_object(t, (object){OBJECT_BUFFER, .buffer = add_buffer(t, none)}, false);
        object_at(t, (uint32_t)*known - 1)->base = 0;
    }
    return (uint32_t)*known - 1;
}

uint32_t object_of_grid_barrier(translator *t) {
    uint64_t *known = known_object(t, KEY_GRID_BARRIER, 0, 0);
    if (!*known)
        *known = 1 + add_object(t, (object){OBJECT_GRID_BARRIER, .buffer = PROGRAM_NO_BUFFER}, false);
    return (uint32_t)*known - 1;
}

// Each call of a function has its own copy of a local variable, and they count as one buffer.
uint32_t object_of_local(translator *t, uint32_t frame, const ptx_local *local) {
    const flow_frame *call = &t->flow.frames.items[frame];
    uint64_t *known = known_object(t, KEY_LOCAL, frame, (uint64_t)(local - call->function->locals.items));
    uint64_t *memory = keymap_at(t->lasting, &t->buffer_of, (uintptr_t)local);
    if (!*memory)
        *memory = 1 + add_buffer(t, (program_buffer){local->name, SPACE_LOCAL, element_bytes_of(local->type),
                                                     false, local->is_users && local->type->kind == TYPE_ARRAY,
                                                     .bytes = local->type->bytes});
    if (!*known)
        *known = 1 + add_private(t, local->type->bytes, (uint32_t)*memory - 1, !local->is_users);
    return (uint32_t)*known - 1;
}

uint32_t object_of_spare(translator *t, const object *frame, uint64_t start, uint64_t bytes) {
    uint64_t *known = known_object(t, KEY_SPARE, frame->frame,
                                   (uint64_t)(frame->variable & 0xFFFF) << 20 | (start & 0xFFFFF));
    bool is_library = t->flow.frames.items[frame->frame].outline->is_library;
    if (!*known)
        *known = 1 + add_private(t, bytes, add_unlisted(t, "local memory", bytes), is_library);
    return (uint32_t)*known - 1;
}
