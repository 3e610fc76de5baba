#include "engine/code/merges.h"

#include "base/keymap.h"

enum { NARROWEST = 2, WIDEST = 4, DEEPEST_SUM = 8, MOST_TERMS = 16, THREE_WORDS = 12 };

// An offset as a constant plus multiples of nodes. Shared addresses have 32 bits.
typedef struct {
    uint32_t constant, count;
    uint32_t nodes[MOST_TERMS], factors[MOST_TERMS];
} linear_sum;

// False if there are too many terms.
static bool add_multiple(const program *code, uint32_t id, uint32_t factor, int depth, linear_sum *sum) {
    const program_node *node = &code->nodes.items[id], *second = &code->nodes.items[node->in[1]];
    if (node->code == NODE_CONSTANT) {
        sum->constant += factor * (uint32_t)node->value;
        return true;
    }
    bool can_split = depth > 0 && node->bits >= 32;
    if (can_split && (node->code == OP_ADD || node->code == OP_SUB))
        return add_multiple(code, node->in[0], factor, depth - 1, sum) &&
               add_multiple(code, node->in[1], node->code == OP_ADD ? factor : 0 - factor, depth - 1, sum);
    if (can_split && (node->code == OP_MUL || node->code == OP_SHL) && second->code == NODE_CONSTANT)
        return add_multiple(code, node->in[0],
                            (uint32_t)operation_apply(node->code, 32, factor, second->value, 0), depth - 1,
                            sum);
    if (can_split && (node->code == OP_WIDEN_S || node->code == OP_WIDEN_U))
        return add_multiple(code, node->in[0], factor, depth - 1, sum);
    uint32_t at = 0;
    while (at < sum->count && sum->nodes[at] != id)
        at++;
    if (at == MOST_TERMS)
        return false;
    sum->count = MAX(sum->count, at + 1);
    sum->nodes[at] = id;
    sum->factors[at] += factor;
    return true;
}

typedef struct {
    uint32_t id;
    uint64_t likeness; // the same for sites that could be merged
    uint32_t start;    // the constant in its offset
    unsigned zeros;    // lowest bits that are 0 in the rest
} candidate;

static candidate candidate_of(const program *code, const program_site *site) {
    linear_sum sum = {0};
    bool is_split = add_multiple(code, site_node(code, site)->in[SITE_OFFSET], 1, DEEPEST_SUM, &sum);
    candidate made = {site->access.id, 0, sum.constant, is_split ? WIDEST : 0};
    for (uint32_t i = 0; i < sum.count; i++) {
        made.likeness += sum.factors[i] * visit_mix(~0ULL, sum.nodes[i]);
        made.zeros = MIN(made.zeros, code->nodes.items[sum.nodes[i]].low_zeros +
                                         (unsigned)bits_trailing_zeros(sum.factors[i] | 1U << WIDEST));
    }
    return made;
}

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
        candidate each = candidate_of(code, site);
        const uint64_t shared[] = {facts.buffer, turns[facts.buffer], syncs,
                                   facts.width,  node->loop,          node->in[SITE_MAY]};
        for (size_t i = 0; i < COUNT_OF(shared); i++)
            each.likeness = visit_mix(each.likeness + 1, shared[i]);
        if (facts.kind != ACCESS_ATOMIC && !site->is_volatile && facts.width >= NARROWEST)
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
            if (!how->is_counted || how->width >= width || each->zeros < width)
                continue;
            uint32_t start = each->start;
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
    for (unsigned width = WIDEST; width > NARROWEST; width--)
        merge_to(memory, code, all, width, sites);
}
