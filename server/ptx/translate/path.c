// The cells of each path, in a tree whose unchanged parts the paths share. So a branch costs nothing, and a
// merge only what its sides changed.
#include "ptx/translate/translator.h"

enum { FAN_BITS = 3, FAN = 1 << FAN_BITS, LEVELS = 8 };

typedef struct cell_tree {
    uint32_t owner;
    void *below[FAN]; // trees, or on the last level values
} cell_tree;

uint32_t cells_take(translator *t, uint64_t count) {
    if (t->cell_count + count > 1U << FAN_BITS * LEVELS)
        graph_refuse(t->lasting);
    t->cell_count += (uint32_t)count;
    return t->cell_count - (uint32_t)count;
}

static unsigned branch_of(uint32_t cell, unsigned level) {
    return cell >> FAN_BITS * level & (FAN - 1);
}

value path_read(const path *at, uint32_t cell) {
    const void *part = at->cells;
    for (unsigned level = LEVELS; part && level-- > 0;)
        part = ((const cell_tree *)part)->below[branch_of(cell, level)];
    return part ? *(const value *)part : value_unknown(0);
}

void path_write(translator *t, path *at, uint32_t cell, value held) {
    void *root = at->cells, **link = &root;
    for (unsigned level = LEVELS; level-- > 0;) {
        cell_tree *tree = *link;
        if (!tree || tree->owner != at->owner) {
            *link = ARENA_NEW(t->passing, cell_tree, 1);
            tree = tree ? memcpy(*link, tree, sizeof *tree) : *link;
            tree->owner = at->owner;
        }
        link = &tree->below[branch_of(cell, level)];
    }
    *link = memcpy(ARENA_NEW(t->passing, value, 1), &held, sizeof held);
    at->cells = root;
}

path path_copy(translator *t, path *from) {
    path copy = *from;
    from->owner = ++t->owner_count;
    copy.owner = ++t->owner_count;
    return copy;
}

void path_add_doubt(translator *t, path *at, uint32_t ends_at, uint32_t reason) {
    doubt *added = ARENA_NEW(t->passing, doubt, 1);
    *added = (doubt){at->doubts, ends_at, reason ? reason : reason_for(t, REASON_UNSET, NULL)};
    at->doubts = added;
}

path path_branch(translator *t, path *from, value condition, uint32_t ends_at) {
    graph *g = t->g;
    path side = path_copy(t, from);
    side.may = graph_and(g, from->may, graph_or(g, condition.node, condition.unknown));
    side.sure = graph_and(g, from->sure, graph_and(g, condition.node, graph_not(g, condition.unknown)));
    if (condition.unknown != NODE_FALSE)
        path_add_doubt(t, &side, ends_at, condition.reason);
    return side;
}

typedef struct {
    void (*differs)(void *context, uint32_t cell);
    void *context;
} comparison;

static void compare(const comparison *job, const void *a, const void *b, unsigned levels, uint32_t cell) {
    if (a == b)
        return;
    if (levels == 0 && (!a || !b || memcmp(a, b, sizeof(value)) != 0))
        job->differs(job->context, cell);
    for (unsigned i = 0; levels > 0 && i < FAN; i++)
        compare(job, a ? ((const cell_tree *)a)->below[i] : NULL, b ? ((const cell_tree *)b)->below[i] : NULL,
                levels - 1, cell << FAN_BITS | i);
}

void path_compare(const path *a, const path *b, void (*differs)(void *context, uint32_t cell), void *context) {
    compare(&(comparison){differs, context}, a->cells, b->cells, LEVELS, 0);
}

value path_choose(translator *t, uint32_t cell, node_id a_may, value a, node_id b_may, value b,
                  uint32_t reason) {
    graph *g = t->g;
    if (!reason)
        return value_select(t, value_of(a_may), a, b);
    if (cell < CELL_FIRST_FREE) {
        node_id is_better = graph_op(g, cell == CELL_FEWEST_BARRIERS ? OP_LT_U : OP_GE_U, 32, a.node, b.node);
        return value_select(t, value_of(graph_and(g, a_may, graph_or(g, is_better, graph_not(g, b_may)))), a,
                            b);
    }
    return value_select(t, (value){a_may, graph_and(g, a_may, b_may), .reason = reason}, a, b);
}

typedef struct {
    translator *t;
    path *merged;
    const path *a, *b;
    uint32_t reason;
} merger;

static void merge_cell(void *context, uint32_t cell) {
    merger *job = context;
    path_write(job->t, job->merged, cell,
               path_choose(job->t, cell, job->a->may, path_read(job->a, cell), job->b->may,
                           path_read(job->b, cell), job->reason));
}

static const doubt *doubts_after(const doubt *open, uint32_t block) {
    while (open && open->ends_at == block)
        open = open->outer;
    return open;
}

path path_merge(translator *t, path *arrivals, uint32_t count, uint32_t block) {
    uint32_t reason = 0;
    bool stays_in_doubt = false;
    for (uint32_t i = 1; i < count; i++) {
        const doubt *first = arrivals[0].doubts, *other = arrivals[i].doubts;
        reason = first == other ? reason : first ? first->reason : other->reason;
        stays_in_doubt |= doubts_after(first, block) != doubts_after(other, block);
    }
    path merged = arrivals[0];
    for (uint32_t i = 1; i < count; i++) {
        path before = path_copy(t, &merged);
        path_compare(&arrivals[i], &before, merge_cell, &(merger){t, &merged, &arrivals[i], &before, reason});
        merged.may = graph_or(t->g, merged.may, arrivals[i].may);
    }
    merged.doubts = doubts_after(merged.doubts, block);
    if (stays_in_doubt)
        path_add_doubt(t, &merged, FLOW_END, reason);
    return merged;
}
