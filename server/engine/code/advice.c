// advice_give: suggests a change where a line's pattern calls for it. A gain is stated only after the launch
// has been counted again with that change.
#include "engine/code/access.h"

#include <inttypes.h>

#define WASTEFUL 1.5 // times the ideal
#define SLIGHTLY_WASTEFUL 1.2
#define WORTHWHILE 0.9 // of the cost before

enum { SECTOR_BYTES = 32, WIDEST_LOAD = 16, FEW_SECTORS = 4 };

#define SAY(...) arena_print(&study->run.about->memory, __VA_ARGS__)

typedef struct {
    double before, after;
} outcome;

// Counts again the rows for which `applies` holds, each with the change.
static outcome try_change(access_study *study, const access_row *culprit,
                          bool (*applies)(const access_row *row, const access_row *culprit),
                          site_arrangement change) {
    const program *code = study->run.code;
    site_arrangement *sites = ARENA_NEW(&study->run.about->memory, site_arrangement, code->sites.count);
    outcome costs = {0, 0};
    for (uint32_t id = 0; id < code->sites.count; id++) {
        const site_arrangement how = study->sites[id];
        if (how.is_counted && applies(&study->report->rows.items[study->row_of[id]], culprit))
            sites[id] = (site_arrangement){true,           how.is_shared,       how.width,
                                           how.scale,      how.manner,          change.row_bytes,
                                           change.padding, change.struct_bytes, change.swaps_axes};
    }
    const site_traffic *counts = traffic_count(&study->plan, sites);
    for (uint32_t id = 0; id < code->sites.count; id++)
        costs.after += counts[id].actual;
    LIST_EACH(row, study->report->rows)
    costs.before += applies(row, culprit) ? row->traffic.actual : 0;
    return costs;
}

static bool is_same_buffer(const access_row *row, const access_row *culprit) {
    return row->memory == culprit->memory;
}

static bool is_same_space(const access_row *row, const access_row *culprit) {
    return row->how.is_shared == culprit->how.is_shared;
}

static uint64_t element_bytes_of(const access_study *study, const access_row *row) {
    return study->run.code->buffers.items[row->memory].element_bytes << row->how.scale;
}

static uint64_t distance(int64_t stride) {
    return stride < 0 ? 0 - (uint64_t)stride : (uint64_t)stride;
}

static const char *advise_on_banks(access_study *study, const access_row *row) {
    uint64_t element_bytes = element_bytes_of(study, row), padding = MAX(element_bytes, 4);
    LIST_EACH(other, study->report->rows)
    padding = MAX(padding, is_same_buffer(other, row) ? 1U << other->how.width : 0);
    uint64_t row_bytes = MAX(distance(row->traffic.strides[0]), distance(row->traffic.strides[1]));
    bool is_tile = row_bytes >= SECTOR_BYTES && row_bytes % padding == 0 && padding % element_bytes == 0;
    outcome costs = is_tile ? try_change(study, row, is_same_buffer,
                                         (site_arrangement){.row_bytes = row_bytes, .padding = padding})
                            : (outcome){0, 0};
    if (costs.after < WORTHWHILE * costs.before)
        return SAY("Lanes meet in the same banks. Pad each row of %s from %" PRIu64 " to %" PRIu64
                   " elements: its wavefronts fall from %.0f to %.0f.",
                   row->buffer_name, row_bytes / element_bytes, (row_bytes + padding) / element_bytes,
                   costs.before, costs.after);
    if (distance(row->traffic.strides[0]) <= 1U << row->how.width)
        return "Lanes meet in the same banks, because a warp covers several runs of elements. Let its 32 lanes "
               "use one run.";
    return SAY("Lanes meet in the same banks, and neighbours are %" PRIu64
               " bytes apart. Let neighbouring lanes use neighbouring elements.",
               distance(row->traffic.strides[0]));
}

static const char *advise_on_sectors(access_study *study, const access_row *row) {
    uint64_t bytes = 1U << row->how.width, along = distance(row->traffic.strides[0]),
             element_bytes = element_bytes_of(study, row);
    if (along == element_bytes && along > bytes) {
        outcome costs =
            try_change(study, row, is_same_buffer, (site_arrangement){.struct_bytes = element_bytes});
        return SAY(
            "Each request takes %" PRIu64 " of every %" PRIu64
            "-byte element. With an array for each member, the sectors of %s fall from %.0f to %.0f. "
            "If every member is used, the cache already serves the repeats, and the time gains far less.",
            bytes, element_bytes, row->buffer_name, costs.before, costs.after);
    }
    if (along > bytes && along <= WIDEST_LOAD && bits_count(along) == 1)
        return SAY("Each request takes %" PRIu64 " of every %" PRIu64
                   ". If a thread uses them all, access them at once, as one aligned vector of %" PRIu64
                   " bytes.",
                   bytes, along, along);
    if (along <= bytes)
        return SAY("Neighbouring lanes are adjacent, but their runs are short or start inside a 32-byte "
                   "sector. Make each row of the block, and of %s, a multiple of 32 bytes.",
                   row->buffer_name);
    if (distance(row->traffic.strides[1]) == bytes) {
        outcome costs = try_change(study, row, is_same_space, (site_arrangement){.swaps_axes = true});
        if (costs.after < WORTHWHILE * costs.before)
            return SAY("A warp runs along threadIdx.x, but %s is contiguous along threadIdx.y. Swap the two, "
                       "and the block's sizes with them: all global sectors fall from %.0f to %.0f.",
                       row->buffer_name, costs.before, costs.after);
        return SAY("%s is contiguous along threadIdx.y, but swapping the axes would not lower the total. Pass "
                   "the data through a shared tile, so that every access runs along threadIdx.x.",
                   row->buffer_name);
    }
    return SAY("Neighbouring lanes are %" PRIu64
               " bytes apart. Let threadIdx.x step through %s one element at a time.",
               along, row->buffer_name);
}

// Lines of one buffer with one pattern get one piece of advice.
static const char *earlier_advice(const access_study *study, const access_row *row) {
    for (const access_row *other = study->report->rows.items; other < row; other++)
        if (other->advice && is_same_buffer(other, row) && other->how.width == row->how.width &&
            memcmp(other->traffic.strides, row->traffic.strides, sizeof row->traffic.strides) == 0)
            return other->advice;
    return NULL;
}

void advice_give(access_study *study) {
    LIST_EACH(row, study->report->rows) {
        bool is_adjacent = !row->how.is_shared && distance(row->traffic.strides[0]) <= 1U << row->how.width;
        // A few lanes that share each element take few sectors, however many more than the ideal that is.
        if (!row->traffic.strides[0] && row->traffic.actual <= FEW_SECTORS * row->traffic.requests &&
            !row->how.is_shared)
            continue;
        if (row->traffic.actual < (is_adjacent ? SLIGHTLY_WASTEFUL : WASTEFUL) * row->traffic.ideal)
            continue;
        row->advice = earlier_advice(study, row);
        if (!row->advice && row->how.manner == LANES_QUEUE && distance(row->traffic.strides[0]) == 0)
            row->advice =
                "Lanes update one address, and wait for each other. Combine their values within the warp "
                "or the block first, and let one thread make the atomic.";
        if (!row->advice)
            row->advice = row->how.is_shared ? advise_on_banks(study, row) : advise_on_sectors(study, row);
    }
}
