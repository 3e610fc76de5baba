#include "engine/code/merges.h"

#include "base/keymap.h"

enum { WIDEST = 4, DEEPEST_SUM = 8, THREE_WORDS = 12 };

// An offset as a constant plus other terms.
typedef struct {
    uint64_t constant, terms; // the second is a sum of their hashes
    unsigned zeros;           // lowest bits that are 0 in all of those
} split_sum;

static void split(const program *code, uint32_t id, uint64_t sign, int depth, split_sum *sum) {
    const program_node *node = &code->nodes.items[id];
    if (node->code == NODE_CONSTANT) {
        sum->constant += sign * node->value;
    } else if (depth > 0 && (node->code == OP_ADD || node->code == OP_SUB)) {
        split(code, node->in[0], sign, depth - 1, sum);
        split(code, node->in[1], node->code == OP_ADD ? sign : 0 - sign, depth - 1, sum);
    } else if (node->code == OP_WIDEN_S || node->code == OP_WIDEN_U) {
        split(code, node->in[0], sign, depth, sum);
    } else {
        sum->terms += sign * visit_mix(~0ULL, id);
        sum->zeros = MIN(sum->zeros, node->low_zeros);
    }
}

typedef struct {
    uint32_t id;
    uint64_t likeness; // the same for sites that could be merged
    split_sum offset;
} candidate;

typedef LIST(candidate) candidates;

// A load cannot move past a store to its buffer, nor a store past a load, nor either past a barrier.
static candidates find_candidates(arena *memory, const program *code, const site_arrangement *sites) {
    candidates found = {0};
    uint64_t *turns = ARENA_NEW(memory, uint64_t, code->buffers.count), syncs = 0;
    uint8_t *last_kinds = ARENA_NEW(memory, uint8_t, code->buffers.count);
    LIST_EACH(site, code->sites) {
        const visit_site facts = site->access;
        syncs += !site_is_access(site) && !site_is_hazard(site);
        if (!site_is_access(site) || !sites[facts.id].is_counted || !sites[facts.id].is_shared)
            continue;
        turns[facts.buffer] += facts.kind != last_kinds[facts.buffer] || site->is_volatile;
        last_kinds[facts.buffer] = facts.kind;
        const program_node *node = site_node(code, site);
        candidate each = {facts.id, 0, {.zeros = WIDEST}};
        split(code, node->in[SITE_OFFSET], 1, DEEPEST_SUM, &each.offset);
        const uint64_t shared[] = {facts.buffer,       turns[facts.buffer], syncs, facts.width, node->loop,
                                   node->in[SITE_MAY], each.offset.terms};
        for (size_t i = 0; i < COUNT_OF(shared); i++)
            each.likeness = visit_mix(each.likeness + 1, shared[i]);
        if (facts.kind != ACCESS_ATOMIC && !site->is_volatile)
            LIST_ADD(memory, found, each);
    }
    return found;
}

// Each aligned piece of this width has a bit for each of its bytes that is accessed, and then LED.
static void merge_to(arena *memory, const program *code, candidates all, unsigned width,
                     site_arrangement *sites) {
    enum { LED = 1 << (1 << WIDEST) };
    keymap pieces = {0};
    for (int is_merging = 0; is_merging < 2; is_merging++) {
        LIST_EACH(each, all) {
            site_arrangement *how = &sites[each->id];
            if (!how->is_counted || how->width >= width || each->offset.zeros < width)
                continue;
            uint32_t start = (uint32_t)each->offset.constant;
            uint64_t *piece = keymap_at(memory, &pieces, visit_mix(each->likeness, start >> width));
            int bytes = bits_count(*piece & (LED - 1));
            bool is_load = code->sites.items[each->id].access.kind == ACCESS_READ;
            if (!is_merging) {
                *piece |= (bits_mask(1U << how->width) << start % (1U << width)) & (LED - 1);
            } else if (bytes == 1 << width || (is_load && bytes == THREE_WORDS)) {
                how->width = width;
                how->is_counted = !(*piece & LED);
                *piece |= LED;
            }
        }
    }
}

void merges_apply(arena *memory, const program *code, site_arrangement *sites) {
    candidates all = find_candidates(memory, code, sites);
    for (unsigned width = WIDEST; width > 0; width--)
        merge_to(memory, code, all, width, sites);
}
