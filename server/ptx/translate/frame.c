// object_settle: finds the variable that an offset in a local frame belongs to.
//
// The compiler folds a constant subscript into that offset, so one that leaves its array looks like a
// neighbour. Only the compiler's warnings and the names in the text tell them apart.
#include "ptx/translate/translator.h"

static bool is_inside(const ptx_local *local, uint64_t offset) {
    return offset - local->offset < local->type->bytes;
}

static void add_subscript(translator *t, const object *frame, const ptx_local *array, bool is_certain) {
    uint32_t id = object_of_local(t, frame->frame, array);
    const path whole = t->at;
    t->at.sure = is_certain ? t->at.sure : NODE_FALSE;
    site_add(t, (program_site){.access = {.buffer = object_at(t, id)->buffer, .kind = SITE_SUBSCRIPT}},
             NODE_FALSE, NODE_TRUE);
    t->at = whole;
}

// Whether an access is probably the one that a warning is about, although its index is not known.
static bool fits_warning(const compiler_subscript *note, const ptx_local *array, uint64_t offset) {
    if (!note->has_index)
        return !note->is_address;
    uint64_t item_bytes = array->type->target->bytes;
    return offset - array->offset - (uint64_t)note->index * item_bytes < item_bytes;
}

// Gives the variable that the access surely means. `there` is the one at its offset, or NULL.
static const ptx_local *heed_warnings(translator *t, const object *frame, uint64_t offset,
                                      const ptx_local *there, bool *is_doubted) {
    const text_span line = text_line(&t->source, t->g->line);
    for (uint32_t i = 0; i < t->notes->subscript_count; i++) {
        const compiler_subscript *note = &t->notes->subscripts[i];
        LIST_EACH(array, t->flow.frames.items[frame->frame].function->locals) {
            if (note->line != t->g->line || array->frame != frame->variable ||
                strcmp(array->name, note->array) != 0 || array->type->kind != TYPE_ARRAY ||
                is_inside(array, offset) || !fits_warning(note, array, offset))
                continue;
            // The compiler also warns about code that does not run, and then this may be the neighbour's own
            // access.
            bool is_certain = !there || !text_has_word(line, there->name) || !text_has_condition(line);
            if (is_certain && note->has_index)
                return array;
            add_subscript(t, frame, array, is_certain);
            *is_doubted = true;
        }
    }
    return there;
}

// A statement does not touch a variable that it never names. If it names an array, it has probably overrun
// that.
static void heed_names(translator *t, const object *frame, const ptx_local *there) {
    const text_span statements = text_statements(&t->source, t->g->line);
    if (!there->is_users || text_has_word(statements, there->name) || text_is_in_macro(&t->source, there->name))
        return;
    // An inlined function's parameters are set at the call, which does not name them.
    const text_span before = {
        text_line(&t->source, t->flow.frames.items[frame->frame].outline->first_line).start, statements.end};
    if (there->type->kind == TYPE_POINTER || before.start > before.end || !text_has_word(before, there->name))
        return;
    const ptx_local *nearest = NULL;
    LIST_EACH(local, t->flow.frames.items[frame->frame].function->locals) {
        bool has_parts = local->type->kind == TYPE_ARRAY || local->type->kind == TYPE_STRUCT;
        if (local->frame == frame->variable && local->is_users && has_parts && (!nearest || local < there) &&
            text_has_word(statements, local->name))
            nearest = local;
    }
    if (nearest)
        add_subscript(t, frame, nearest, false);
}

// What no variable holds belongs to the compiler, or to code without debug information.
static value point_into_frame(translator *t, object frame, uint64_t offset, bool is_access) {
    const ptx_local *found = NULL;
    uint64_t start = 0, end = frame.bytes,
             nearest = (int64_t)offset < 0 ? 0 : MIN(offset, MAX(frame.bytes, 1) - 1);
    LIST_EACH(local, t->flow.frames.items[frame.frame].function->locals) {
        if (local->frame != frame.variable || found)
            continue;
        if (is_inside(local, nearest))
            found = local;
        else if (local->offset > nearest)
            end = MIN(end, local->offset);
        else
            start = MAX(start, local->offset + local->type->bytes);
    }
    bool is_doubted = false;
    const ptx_local *meant = t->notes ? heed_warnings(t, &frame, offset, found, &is_doubted) : found;
    if (t->notes && is_access && meant && meant == found && !is_doubted)
        heed_names(t, &frame, found);
    if (meant)
        return object_pointer(t, object_of_local(t, frame.frame, meant), offset - meant->offset);
    // Alignment is measured from an object's start.
    uint64_t aligned = start - start % WIDEST_ACCESS;
    return object_pointer(t, object_of_spare(t, &frame, start, end - aligned), offset - aligned);
}

value object_settle(translator *t, value address, uint64_t more, bool is_access) {
    target_set set = t->sets.items[address.targets];
    if (set.count != 1 || object_at(t, set.objects[0])->kind != OBJECT_FRAME)
        return value_by(t, OP_ADD, 64, address, more);
    const object frame = *object_at(t, set.objects[0]);
    if (graph_is_constant(t->g, address.node) && address.unknown == NODE_FALSE)
        return point_into_frame(t, frame, graph_at(t->g, address.node)->value - frame.base + more, is_access);
    address = value_by(t, OP_ADD, 64, address, more - frame.base);
    address.targets = 0;
    return value_op(t, OP_ADD, 64, address, point_into_frame(t, frame, 0, false));
}
