// Turns a load, a store or an atomic into sites, one for each object that its address may point into.
#include "ptx/translate/translator.h"

static void note_written(translator *t, object *target) {
    t->has_learned |= target->has_values && !target->is_written;
    target->is_written = true;
}

static void note_written_anywhere(translator *t) {
    LIST_EACH(target, t->objects)
    note_written(t, target);
    t->writes_anywhere = true;
}

void access_escape(translator *t, uint32_t targets, uint32_t reason) {
    const target_set set = t->sets.items[targets];
    for (uint32_t i = 0; i < set.count; i++) {
        if (object_at(t, set.objects[i])->kind == OBJECT_PRIVATE)
            private_store(t, set.objects[i], value_unknown(reason), 1, value_unknown(reason), NODE_TRUE);
        note_written(t, object_at(t, set.objects[i]));
    }
}

static void add_lost(translator *t, const access_request *wanted, uint32_t target, node_id when,
                     uint32_t reason) {
    if (when == NODE_FALSE)
        return;
    t->g->code->has_hidden_order |=
        target == PROGRAM_NO_BUFFER && (wanted->kind == ACCESS_ATOMIC || wanted->is_volatile);
    program_site site = {
        .access = {.buffer = target, .kind = wanted->kind == ACCESS_READ ? SITE_LOST_READ : SITE_LOST_WRITE}};
    site.reason = reason ? t->reasons.items[reason] : (program_reason){REASON_UNSET, t->g->line, NULL};
    site_add(t, site, NODE_FALSE, when);
}

static bool needs_site(const translator *t, const object *target, value offset, unsigned bytes) {
    if (target->buffer == PROGRAM_NO_BUFFER ||
        (target->is_library && t->flow.frames.items[t->frame].outline->is_library))
        return false;
    bool is_sound = offset.unknown == NODE_FALSE && graph_is_constant(t->g, offset.node) &&
                    known_fits(target->bytes, graph_at(t->g, offset.node)->value, bytes);
    return !is_sound || t->g->code->buffers.items[target->buffer].is_listed;
}

static value load_from_buffer(translator *t, const object *target, value offset, unsigned bytes) {
    graph *g = t->g;
    const char *name = target->buffer == PROGRAM_NO_BUFFER ? NULL : g->code->buffers.items[target->buffer].name;
    if (!target->has_values || target->is_written || t->writes_anywhere) {
        bool could_be_given = target->buffer < t->shape->buffers.count && !target->has_values;
        return value_unknown(reason_for(t, could_be_given ? REASON_NOT_GIVEN : REASON_MEMORY, name));
    }
    node_id size = target->size_input ? graph_leaf(g, NODE_INPUT, 64, target->size_input)
                                      : graph_constant(g, target->bytes);
    node_id starts = graph_select(g, graph_by(g, OP_GE_U, 64, size, bytes),
                                  graph_by(g, OP_SUB, 64, size, bytes - 1), NODE_FALSE);
    value loaded = value_of(graph_pure(
        g, (program_node){NODE_GIVEN, (uint8_t)(8 * bytes), .in = {offset.node}, .value = target->buffer}));
    loaded = value_unless(t, loaded, offset.unknown, offset.reason);
    return value_unless(t, loaded, graph_op(g, OP_GE_U, 64, offset.node, starts),
                        reason_for(t, REASON_OUTSIDE, name));
}

static void move_items(translator *t, const access_request *wanted, uint32_t id, value offset, node_id hits,
                       bool is_first) {
    for (unsigned i = 0; i < wanted->count; i++) {
        bool is_private = object_at(t, id)->kind == OBJECT_PRIVATE;
        value at = value_by(t, OP_ADD, 64, offset, (uint64_t)i * wanted->item_bytes), *item = &wanted->items[i];
        if (wanted->kind == ACCESS_READ) {
            value loaded = is_private ? private_load(t, id, at, wanted->item_bytes)
                                      : load_from_buffer(t, object_at(t, id), at, wanted->item_bytes);
            *item = is_first ? loaded
                             : value_select(t, (value){hits, offset.unknown, .reason = offset.reason}, loaded,
                                            *item);
        } else if (is_private) {
            private_store(t, id, at, wanted->item_bytes, *item, graph_or(t->g, hits, offset.unknown));
        } else {
            note_written(t, object_at(t, id));
        }
    }
}

// Gives whether the address is this object's.
static node_id access_object(translator *t, const access_request *wanted, uint32_t id, bool is_first,
                             bool is_only) {
    graph *g = t->g;
    const object target = *object_at(t, id);
    unsigned bytes = wanted->item_bytes * wanted->count;
    value offset = value_by(t, OP_SUB, wanted->address_bits, wanted->address, target.base);
    offset = value_resize(t, offset, wanted->address_bits, 64, true);
    offset.targets = 0;
    uint64_t span = 1ULL << target.span_bits;
    node_id hits =
        is_only ? NODE_TRUE : graph_by(g, OP_LT_U, 64, graph_by(g, OP_ADD, 64, offset.node, span / 2), span);
    if (hits == NODE_FALSE && offset.unknown == NODE_FALSE)
        return hits;
    if (target.kind == OBJECT_GRID_BARRIER && wanted->kind == ACCESS_ATOMIC)
        site_add(t, (program_site){.access = {.buffer = PROGRAM_NO_BUFFER, .kind = SITE_GRID_SYNC}}, NODE_FALSE,
                 hits);
    if (needs_site(t, &target, offset, bytes)) {
        program_site site = {.access = {.buffer = target.buffer,
                                        .kind = (uint8_t)wanted->kind,
                                        .width = (uint8_t)bits_trailing_zeros(bytes)},
                             .is_volatile = wanted->is_volatile,
                             .is_one_of_several = !is_only,
                             .form = wanted->form};
        site_add(t, site, offset.node, graph_and(g, hits, graph_not(g, offset.unknown)));
        add_lost(t, wanted, target.buffer, offset.unknown, offset.reason);
        if (wanted->is_within_block && g->code->buffers.items[target.buffer].space == SPACE_GLOBAL)
            site_add_unmodelled(t, "an atomic with the scope of a block or a cluster");
        t->has_atomic |= wanted->kind == ACCESS_ATOMIC || wanted->is_volatile;
        t->has_fence |= wanted->is_ordering;
    }
    move_items(t, wanted, id, offset, hits, is_first);
    return hits;
}

void access_run(translator *t, const access_request *wanted) {
    graph *g = t->g;
    const target_set set = t->sets.items[wanted->address.targets];
    node_id is_found = NODE_FALSE;
    for (unsigned i = 0; wanted->kind == ACCESS_READ && i < wanted->count; i++)
        wanted->items[i] = value_unknown(wanted->address.reason);
    for (uint32_t i = 0; i < set.count; i++)
        if (object_at(t, set.objects[i])->kind != OBJECT_FRAME)
            is_found = graph_or(
                g, is_found, access_object(t, wanted, set.objects[i], is_found == NODE_FALSE, set.count == 1));
    if (set.count == 0 && wanted->kind != ACCESS_READ)
        note_written_anywhere(t);
    bool is_unknown = set.count == 0 && wanted->address.unknown != NODE_FALSE;
    node_id is_lost = graph_not(g, graph_or(g, is_found, set.count ? wanted->address.unknown : NODE_FALSE));
    if (is_lost != NODE_FALSE)
        add_lost(t, wanted, PROGRAM_NO_BUFFER, is_lost,
                 is_unknown ? wanted->address.reason : reason_for(t, REASON_POINTER, NULL));
}
