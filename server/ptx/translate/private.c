// A thread's own memory: local variables and parameters. Unoptimised code passes ordinary values through it, so
// it is followed exactly. At constant offsets it is cut into cells that act as registers.
#include "ptx/translate/translator.h"

enum { EDGE_UNSEEN, EDGE_SPANNED, EDGE_CUT };

static bool is_constant(const translator *t, value offset) {
    return offset.unknown == NODE_FALSE && graph_is_constant(t->g, offset.node);
}

// Gives the node's `value`.
static uint64_t array_of(translator *t, object *own) {
    program *code = t->g->code;
    t->has_learned |= !own->is_indexed;
    own->is_indexed = true;
    if (!own->array)
        own->array = 1 + LIST_ADD(&code->memory, code->arrays, (uint32_t)own->bytes);
    return own->array - 1;
}

static void cut(translator *t, object *own, uint64_t start, unsigned bytes) {
    t->has_recut |= own->edges[start] == EDGE_SPANNED || own->edges[start + bytes] == EDGE_SPANNED;
    own->edges[start] = own->edges[start + bytes] = EDGE_CUT;
    for (unsigned i = 1; i < bytes; i++)
        own->edges[start + i] = MAX(own->edges[start + i], EDGE_SPANNED);
}

static unsigned cell_bytes(const object *own, uint64_t start) {
    unsigned bytes = 1;
    while (own->edges[start + bytes] != EDGE_CUT)
        bytes++;
    return bytes;
}

static uint32_t unset_reason(translator *t, const object *own) {
    return reason_for(t, REASON_UNSET,
                      own->buffer == PROGRAM_NO_BUFFER ? NULL : t->g->code->buffers.items[own->buffer].name);
}

value private_load(translator *t, uint32_t id, value offset, unsigned bytes) {
    graph *g = t->g;
    object *own = object_at(t, id);
    if (own->is_indexed || !is_constant(t, offset)) {
        program_node load = {NODE_LOAD, (uint8_t)(8 * bytes), .in = {offset.node}, .value = array_of(t, own)};
        value loaded = value_of(graph_effect(g, load));
        load.code = NODE_LACKS;
        load.width = 1;
        loaded.targets = own->held.targets;
        loaded = value_unless(t, loaded, graph_effect(g, load),
                              own->held.reason ? own->held.reason : unset_reason(t, own));
        return value_unless(t, loaded, offset.unknown, offset.reason);
    }
    uint64_t start = graph_at(g, offset.node)->value;
    if (!known_fits(own->bytes, start, bytes))
        return value_unknown(unset_reason(t, own));
    cut(t, own, start, bytes);
    value loaded = value_of(NODE_FALSE);
    for (unsigned at = 0, size; at < bytes; at += size) {
        size = cell_bytes(own, start + at);
        value part = value_field(t, path_read(&t->at, own->first_cell + (uint32_t)start + at), 0, 8 * size);
        loaded = at ? value_join(t, loaded, part, 8 * at) : part;
    }
    if (loaded.unknown != NODE_FALSE && !loaded.reason)
        loaded.reason = unset_reason(t, own);
    return loaded;
}

static void store_in_array(translator *t, object *own, value offset, unsigned bytes, value stored,
                           node_id when) {
    graph *g = t->g;
    const node_id flags[] = {graph_and(g, t->at.may, when), graph_and(g, t->at.sure, when), stored.unknown,
                             offset.unknown};
    node_id how = NODE_FALSE;
    for (unsigned i = 0; i < COUNT_OF(flags); i++)
        how = graph_op(g, OP_OR, 8, how, graph_by(g, OP_SHL, 8, flags[i], i));
    graph_effect(g, (program_node){NODE_STORE, (uint8_t)(8 * bytes), .in = {offset.node, stored.node, how},
                                   .value = array_of(t, own)});
    uint32_t targets = targets_join(t, own->held.targets, stored.targets);
    t->has_learned |= targets != own->held.targets;
    own->held.targets = targets;
    uint32_t reason = stored.unknown != NODE_FALSE   ? stored.reason
                      : offset.unknown != NODE_FALSE ? offset.reason
                                                     : 0;
    if (t->reasons.items[reason].kind <= REASON_UNSET)
        reason = flags[0] != flags[1] && t->at.doubts ? t->at.doubts->reason : 0;
    t->has_learned |= !own->held.reason && reason;
    own->held.reason = own->held.reason ? own->held.reason : reason;
}

void private_store(translator *t, uint32_t id, value offset, unsigned bytes, value stored, node_id when) {
    object *own = object_at(t, id);
    if (own->is_indexed || !is_constant(t, offset) || when != NODE_TRUE) {
        store_in_array(t, own, offset, bytes, stored, when);
        return;
    }
    uint64_t start = graph_at(t->g, offset.node)->value;
    if (!known_fits(own->bytes, start, bytes))
        return;
    cut(t, own, start, bytes);
    for (unsigned at = 0, size; at < bytes; at += size) {
        size = cell_bytes(own, start + at);
        path_write(t, &t->at, own->first_cell + (uint32_t)start + at, value_field(t, stored, 8 * at, 8 * size));
    }
}

uint32_t private_targets(translator *t, uint32_t id) {
    const object *own = object_at(t, id);
    uint32_t targets = own->held.targets;
    for (uint32_t at = 0; !own->is_indexed && at < own->bytes; at++)
        targets = targets_join(t, targets, path_read(&t->at, own->first_cell + at).targets);
    return targets;
}
