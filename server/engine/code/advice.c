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

// What the long strides of all a buffer's lines have in common. The declaration is not known, but that is
// mostly its row.
static uint64_t likely_row_bytes(const access_study *study, const access_row *row) {
    uint64_t common = 0;
    LIST_EACH(other, study->report->rows) {
        for (int axis = 0; axis < 2 && is_same_buffer(other, row) && !other->traffic.pattern.is_uneven;
             axis++) {
            uint64_t stride = distance(other->traffic.pattern.strides[axis]);
            common = greatest_common_divisor(common, stride >= SECTOR_BYTES ? stride : 0);
        }
    }
    return common;
}

// NULL if it does not help.
static const char *advise_padding(access_study *study, const access_row *row, uint64_t row_bytes) {
    uint64_t element_bytes = element_bytes_of(study, row), padding = MAX(element_bytes, 4);
    LIST_EACH(other, study->report->rows)
    padding = MAX(padding, is_same_buffer(other, row) ? 1U << other->how.width : 0);
    if (row_bytes < SECTOR_BYTES || row_bytes % padding || padding % element_bytes)
        return NULL;
    outcome costs =
        try_change(study, row, is_same_buffer, (site_arrangement){.row_bytes = row_bytes, .padding = padding});
    if (costs.after >= WORTHWHILE * costs.before)
        return NULL;
    uint64_t length = row_bytes / element_bytes, spare = padding / element_bytes;
    return SAY("Lanes meet in the same banks. Pad %s with %" PRIu64 " after every %" PRIu64
               " elements. If those are its rows, they go from %" PRIu64 " to %" PRIu64
               " elements. Its wavefronts fall from %.0f to %.0f.",
               row->buffer_name, spare, length, length, length + spare, costs.before, costs.after);
}

static const char *advise_on_banks(access_study *study, const access_row *row) {
    const site_pattern pattern = row->traffic.pattern;
    uint64_t along = distance(pattern.strides[0]), likely = likely_row_bytes(study, row),
             longest = pattern.is_uneven ? likely : MAX(along, distance(pattern.strides[1]));
    const char *padding = advise_padding(study, row, likely);
    if (padding || (longest != likely && (padding = advise_padding(study, row, longest))))
        return padding;
    if (pattern.is_uneven)
        return "Lanes meet in the same banks. Let neighbouring lanes use neighbouring elements.";
    if (along <= 1U << row->how.width)
        return "Lanes meet in the same banks, because a warp covers several runs of elements. Let its 32 lanes "
               "use one run.";
    return SAY("Lanes meet in the same banks, and neighbours are %" PRIu64
               " bytes apart. Let neighbouring lanes use neighbouring elements.",
               along);
}

static const char *advise_on_runs(access_study *study, const access_row *row) {
    if ((study->run.setting.launch.block.x << row->how.width) % SECTOR_BYTES)
        return "Neighbouring lanes are adjacent, but their runs are short or end inside a 32-byte sector. Let "
               "each row of the block cover a multiple of 32 bytes.";
    return SAY("Neighbouring lanes are adjacent, but their runs start inside a 32-byte sector. If %s has rows, "
               "pad them to a multiple of 32 bytes. "
               "A fixed shift, as in a stencil, costs little, because the next warp finds the same sector in "
               "the cache.",
               row->buffer_name);
}

static const char *advise_on_sectors(access_study *study, const access_row *row) {
    uint64_t bytes = 1U << row->how.width, along = distance(row->traffic.pattern.strides[0]);
    if (row->traffic.pattern.is_uneven)
        return SAY("A warp's lanes are scattered over %s. Order the indices or the data so that neighbouring "
                   "lanes use neighbouring elements.",
                   row->buffer_name);
    bool is_odd_group =
        along <= WIDEST_LOAD && bits_count(along) > 1 && along % bytes == 0; // such as red, green and blue
    if (along > bytes && (along == element_bytes_of(study, row) || is_odd_group)) {
        outcome costs = try_change(study, row, is_same_buffer, (site_arrangement){.struct_bytes = along});
        return SAY(
            "Each request takes %" PRIu64 " of every %" PRIu64
            " bytes. With an array for each member, the sectors of %s fall from %.0f to %.0f. "
            "If every member is used, the cache already serves the repeats, and the time gains far less.",
            bytes, along, row->buffer_name, costs.before, costs.after);
    }
    if (along > bytes && along <= WIDEST_LOAD && bits_count(along) == 1)
        return SAY("Each request takes %" PRIu64 " of every %" PRIu64
                   ". If a thread uses them all, access them at once, as one aligned vector of %" PRIu64
                   " bytes.",
                   bytes, along, along);
    if (along <= bytes)
        return advise_on_runs(study, row);
    if (distance(row->traffic.pattern.strides[1]) == bytes) {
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
               " bytes apart. Let them step through %s one element at a time.",
               along, row->buffer_name);
}

static bool are_alike(site_pattern a, site_pattern b) {
    return a.strides[0] == b.strides[0] && a.strides[1] == b.strides[1] && a.is_uneven == b.is_uneven &&
           a.has_repeats == b.has_repeats;
}

// Lines of one buffer with one pattern get one piece of advice.
static const char *earlier_advice(const access_study *study, const access_row *row) {
    for (const access_row *other = study->report->rows.items; other < row; other++)
        if (other->advice && is_same_buffer(other, row) && other->how.width == row->how.width &&
            are_alike(other->traffic.pattern, row->traffic.pattern))
            return other->advice;
    return NULL;
}

static bool is_wasteful(const access_row *row) {
    const site_traffic *counts = &row->traffic;
    uint64_t along = distance(counts->pattern.strides[0]);
    if (row->how.is_shared || counts->pattern.has_repeats)
        return counts->actual >= WASTEFUL * counts->ideal;
    // A few lanes that share each element take few sectors, however many more than the ideal that is.
    if ((!along || counts->pattern.is_uneven) && counts->actual <= FEW_SECTORS * counts->requests)
        return false;
    bool is_adjacent = along <= 1U << row->how.width && !counts->pattern.is_uneven;
    return counts->actual >= (is_adjacent ? SLIGHTLY_WASTEFUL : WASTEFUL) * counts->ideal;
}

void advice_give(access_study *study) {
    LIST_EACH(row, study->report->rows) {
        if (!is_wasteful(row) || (row->advice = earlier_advice(study, row)))
            continue;
        row->advice =
            row->traffic.pattern.has_repeats
                ? "Lanes update one address, and wait for each other. Combine their values within the warp "
                  "or the block first, and let one thread make the atomic."
            : row->how.is_shared ? advise_on_banks(study, row)
                                 : advise_on_sectors(study, row);
    }
}
