#include "engine/convert.h"

#include "engine/backends.h"
#include "engine/norm_cpu.h"
#include "json/diagnose.h"

#include <stdlib.h>

// Lets libc decide the numbers that the converter left in doubt. One that is out of range sets ARRAY_FAULTY.
static bool settle_doubts(const segment *piece, uint64_t *values, unsigned *flags, nudges **found,
                          problem *fault) {
    nudges *list = malloc(sizeof *list + piece->items.count * sizeof *list->items);
    if (!list)
        return problem_no_memory(fault);
    *list = (nudges){.stored_at = piece->stored_at};
    for (uint64_t i = 0; i < piece->items.count; i++) {
        if ((values[i] & ~ARRAY_DOUBT_OFFSET) != ARRAY_DOUBT)
            continue;
        const char *text = piece->items.text + (values[i] & ARRAY_DOUBT_OFFSET);
        double value = strtod(text, NULL);
        float once = strtof(text, NULL), twice = (float)value;
        values[i] = bits_of_double(value);
        *flags |= isinf(value) ? ARRAY_FAULTY : 0;
        if (once != twice)
            list->items[list->count++] = (uint32_t)(2 * i + (fabsf(once) > fabsf(twice)));
    }
    if (list->count == 0) {
        free(list);
        return true;
    }
    nudges *fitted = realloc(list, sizeof *list + list->count * sizeof *list->items);
    *found = fitted ? fitted : list;
    return true;
}

// The rare work that is the host's whatever the backend: doubts, and a segment that a run of spaces or digits
// made longer than a slab.
static bool finish_on_host(backend *home, const segment *piece, void *stored, unsigned *flags, nudges **found,
                           problem *fault) {
    array_segment items = piece->items;
    size_t bytes = items.count * sizeof *items.values;
    items.values = malloc(bytes);
    if (!items.values)
        return problem_no_memory(fault);
    bool ok = items.length > SLAB_BYTES ? cpu_operations.read_array(backends_cpu(), &items, flags, fault)
                                        : home->run->copy(home, items.values, stored, bytes, fault);
    if (ok && *flags == ARRAY_DOUBTFUL)
        ok = settle_doubts(piece, items.values, flags, found, fault);
    ok = ok && home->run->copy(home, stored, items.values, bytes, fault);
    free(items.values);
    return ok;
}

static bool convert_text(store *values, const segment *piece, unsigned *flags, nudges **found, problem *fault) {
    array_segment items = piece->items;
    if (!store_hold(values, piece->stored_at + items.count * sizeof *items.values, piece->likely_total, fault))
        return false;
    backend *home = values->home;
    items.values = (uint64_t *)(void *)(values->data + piece->stored_at);
    bool is_oversize = items.length > SLAB_BYTES;
    bool ok = is_oversize || home->run->read_array(home, &items, flags, fault);
    if (ok && (is_oversize || *flags == ARRAY_DOUBTFUL))
        ok = finish_on_host(home, piece, items.values, flags, found, fault);
    store_let_go(values);
    return ok;
}

// What the converters take for granted. Each item has a byte and a comma at least.
static bool is_plausible(const segment *piece) {
    const array_segment *items = &piece->items;
    uint64_t step = array_items_in_step(items);
    return piece->ending != SEGMENT_CUT_SHORT && step <= 3 && items->first % step == 0 &&
           items->count % step == 0 && items->count <= items->length / 2;
}

bool convert_segment(store *values, const segment *piece, nudges **found, problem *fault) {
    if (piece->is_raw)
        return store_write(values, piece->stored_at, piece->text.data, piece->items.length, piece->likely_total,
                           fault);
    unsigned flags = is_plausible(piece) ? 0 : ARRAY_FAULTY;
    if (!flags && !convert_text(values, piece, &flags, found, fault))
        return false;
    return !(flags & ARRAY_FAULTY) || diagnose_segment(piece, fault);
}

bool convert_to_norms(store *values, const segment *piece, const norm_job *rows, problem *fault) {
    uint64_t row_bytes = rows->values.columns * rows->values.type.bytes, size = norm_bytes(rows->kind);
    uint64_t first = piece->stored_at / row_bytes;
    norm_job part = *rows;
    part.values.data = piece->text.data;
    part.values.rows = piece->items.length / row_bytes;
    if (!store_hold(values, (first + part.values.rows) * size, rows->values.rows * size, fault))
        return false;
    norm_cpu_rows(&part, 0, (uint32_t)part.values.rows, values->data + first * size);
    store_let_go(values);
    return true;
}

bool convert_apply_nudges(store *values, const nudges *list, problem *fault) {
    backend *home = values->home;
    for (; list; list = list->next) {
        size_t first = list->items[0] / 2,
               bytes = (list->items[list->count - 1] / 2 - first + 1) * sizeof(uint64_t);
        char *stored = values->data + list->stored_at + first * sizeof(uint64_t);
        uint64_t *window = malloc(bytes);
        if (!window)
            return problem_no_memory(fault);
        bool ok = home->run->copy(home, window, stored, bytes, fault);
        for (size_t i = 0; ok && i < list->count; i++)
            window[list->items[i] / 2 - first] += list->items[i] % 2 ? 1 : UINT64_MAX;
        ok = ok && home->run->copy(home, stored, window, bytes, fault);
        free(window);
        if (!ok)
            return false;
    }
    return true;
}
