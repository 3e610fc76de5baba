#include "engine/code/ledger.h"

#include <stdlib.h>

enum { GRAIN_BITS = 40, LONG_LEDGER = 1 << 16, FULL_LEDGER = 1 << 20, FEWEST_TO_PART = 8 };

// A view with this bit is just the time at which a whole warp surely met.
#define WHOLE_WARP 0x80000000U

static void tidy(ledger *book);

void ledger_start(ledger *book) {
    book->view_of = ARENA_NEW(book->memory, uint32_t, book->lanes);
    book->was_missed = ARENA_NEW(book->memory, bool, book->lanes);
    book->position_of = ARENA_NEW(book->memory, uint32_t, (size_t)ACCESS_KINDS * book->members);
    book->latest = arena_take(book->memory, (size_t)ACCESS_KINDS * book->members, sizeof(ledger_entry *));
    LIST_ADD(book->memory, book->views, (warp_view){0});
    book->tidy_at = LONG_LEDGER;
    for (unsigned others = 0; others < 1 << ACCESS_KINDS; others++)
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
            for (unsigned other = 0; other < ACCESS_KINDS; other++)
                if (others >> other & 1 && conflict_between(kind, other) != CONFLICT_KINDS)
                    book->flags_against[others][kind] |= (uint8_t)(1U << conflict_between(kind, other));
}

void ledger_begin_block(ledger *book, uint32_t first_member, bool has_hidden_order) {
    book->has_hidden_order = has_hidden_order || (first_member && book->has_hidden_order);
    book->first_member = first_member;
    book->phase = 0;
    memset(book->view_of, 0, book->lanes * sizeof *book->view_of);
    memset(book->was_missed, 0, book->lanes * sizeof *book->was_missed);
}

static inline void append(ledger *book, uint64_t *place, ledger_entry entry) {
    entry.earlier = (uint32_t)*place;
    *place = (uint64_t)visit_claimed((uint32_t)(*place >> 32), entry.kind, entry.member) << 32 |
             (1 + LIST_ADD(book->memory, book->entries, entry));
}

void ledger_add(ledger *book, const site_visit *seen, uint32_t slot, uint64_t grain, unsigned skew) {
    if (book->entries.count >= book->tidy_at)
        tidy(book);
    const program_site *site = seen->site;
    if (book->entries.count == 0)
        book->first_page = grain / PAGEMAP_KEYS;
    book->has_more_pages |= grain / PAGEMAP_KEYS != book->first_page;
    uint64_t *place = pagemap_at(book->memory, &book->places, (uint64_t)book->phase << GRAIN_BITS | grain);
    append(book, place,
           (ledger_entry){0, book->first_member + slot, site->access.id, (uint32_t)seen->epochs[slot],
                          (uint32_t)(seen->epochs[slot] >> 32), book->time, book->view_of[slot],
                          site->access.kind, seen->sure[slot] && !site->is_volatile, .skew = (uint8_t)skew});
}

bool ledger_is_full(const ledger *book) {
    return book->tidy_at > FULL_LEDGER && book->places.pages.count >= FEWEST_TO_PART && book->has_more_pages;
}

static uint32_t known_of(const ledger *book, uint32_t view, unsigned level, uint32_t lane) {
    return view & WHOLE_WARP ? view ^ WHOLE_WARP : book->views.items[view].known[level][lane];
}

static void learn(const ledger *book, warp_view *view, uint32_t more) {
    for (unsigned level = 0; level < LEVELS; level++)
        for (uint32_t lane = 0; lane < WARP_LANES; lane++)
            view->known[level][lane] = MAX(view->known[level][lane], known_of(book, more, level, lane));
}

// The lanes that meet are those that are here and name the same mask.
static void meet(ledger *book, const site_visit *seen, uint32_t first, uint32_t lanes) {
    warp_view view = {0};
    bool is_sure = true;
    for (uint32_t left = lanes, last = 0; left; left &= left - 1) {
        uint32_t slot = first + (uint32_t)bits_trailing_zeros(left);
        is_sure &= seen->sure[slot] != 0;
        if (book->view_of[slot] != last)
            learn(book, &view, book->view_of[slot]);
        last = book->view_of[slot];
    }
    if (!is_sure)
        memset(view.known[LEVEL_POSSIBLE], 0, sizeof view.known[LEVEL_POSSIBLE]);
    for (uint32_t left = lanes; left; left &= left - 1) {
        int lane = bits_trailing_zeros(left);
        view.known[LEVEL_CERTAIN][lane] = book->time;
        view.known[LEVEL_POSSIBLE][lane] = is_sure ? book->time : 0;
        book->view_of[first + (uint32_t)lane] = book->views.count;
    }
    LIST_ADD(book->memory, book->views, view);
}

static void sync_warp(ledger *book, const site_visit *seen, uint32_t first) {
    uint32_t count = MIN(seen->count - first, WARP_LANES), here = 0;
    bool is_whole = true;
    for (uint32_t lane = 0; lane < count; lane++) {
        here |= (uint32_t)seen->may[first + lane] << lane;
        is_whole &= seen->sure[first + lane] && seen->offsets[first + lane] == UINT32_MAX;
    }
    for (uint32_t lane = 0; is_whole && lane < count; lane++)
        book->view_of[first + lane] = WHOLE_WARP | book->time;
    for (uint32_t left = is_whole ? 0 : here, lanes; left; left &= ~lanes) {
        uint32_t leader = first + (uint32_t)bits_trailing_zeros(left), mask = (uint32_t)seen->offsets[leader];
        lanes = 0;
        for (uint32_t lane = 0; lane < count; lane++)
            lanes |= (uint32_t)(left >> lane & 1 && seen->offsets[first + lane] == seen->offsets[leader])
                     << lane;
        // Lanes that are named but absent have left, or else wait at another call, which is not modelled.
        uint32_t absent = mask & ~here & (uint32_t)bits_mask(count);
        book->has_hidden_order |= absent && book->was_missed[leader];
        for (; absent; absent &= absent - 1)
            book->was_missed[first + (uint32_t)bits_trailing_zeros(absent)] = true;
        meet(book, seen, first, lanes & mask);
    }
}

static bool are_all_alike(const site_visit *seen) {
    for (uint32_t slot = 0; slot < seen->count; slot++)
        if (!seen->sure[slot] || seen->epochs[slot] != seen->epochs[0])
            return false;
    return true;
}

bool ledger_is_settled_by(const ledger *book, const site_visit *seen) {
    return seen->site->access.kind == SITE_BARRIER && book->members == book->lanes && are_all_alike(seen);
}

bool ledger_sync(ledger *book, const site_visit *seen) {
    unsigned kind = seen->site->access.kind;
    if (kind == SITE_WARP_SYNC) {
        book->time++;
        for (uint32_t first = 0; first < seen->count; first += WARP_LANES)
            sync_warp(book, seen, first);
    } else if (ledger_is_settled_by(book, seen)) {
        ledger_settle(book);
        return true;
    } else if ((kind == SITE_CLUSTER_SYNC || kind == SITE_GRID_SYNC) && book->members > book->lanes) {
        bool is_sure =
            kind == book->closing_sync && memcmp(seen->may, seen->sure, seen->count * sizeof *seen->may) == 0;
        book->phase += is_sure;
        book->has_hidden_order |= !is_sure || book->phase >> (64 - GRAIN_BITS);
    }
    return false;
}

// Most groups are one block, and need no division.
static uint32_t slot_of(const ledger *book, const ledger_entry *entry) {
    return entry->member < book->lanes ? entry->member : entry->member % book->lanes;
}

static bool share_block(const ledger *book, const ledger_entry *a, const ledger_entry *b) {
    return a->member - slot_of(book, a) == b->member - slot_of(book, b);
}

static bool precedes(const ledger *book, const ledger_entry *a, const ledger_entry *b, unsigned level) {
    return known_of(book, b->view, level, slot_of(book, a) % WARP_LANES) > a->time;
}

static bool are_unordered(const ledger *book, const ledger_entry *a, const ledger_entry *b, unsigned level) {
    if (!share_block(book, a, b))
        return true;
    bool overlap = level == LEVEL_CERTAIN ? a->most == b->most : a->fewest <= b->most && b->fewest <= a->most;
    bool share_warp = slot_of(book, a) / WARP_LANES == slot_of(book, b) / WARP_LANES;
    return a->member != b->member && overlap &&
           !(share_warp && (precedes(book, a, b, level) || precedes(book, b, a, level)));
}

// Flags each entry that conflicts with one before it in this direction. Of each thread's accesses of a kind
// only the nearest needs a look: what orders that one orders the rest. `flag` is that of the first kind of
// conflict.
static bool sweep(ledger *book, ledger_entry **entries, uint32_t count, unsigned level, unsigned flag,
                  bool backwards) {
    uint32_t sizes[ACCESS_KINDS] = {0};
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        ledger_entry *entry = entries[backwards ? count - 1 - i : i];
        if (level == LEVEL_CERTAIN && !entry->is_firm)
            continue;
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
            unsigned conflict = conflict_between(entry->kind, kind);
            ledger_entry **others = book->latest + (size_t)kind * book->members;
            for (uint32_t at = conflict == CONFLICT_KINDS ? 0 : sizes[kind]; at-- > 0;) {
                if (are_unordered(book, entry, others[at], level)) {
                    entry->flags |= (uint8_t)(flag << conflict);
                    found = true;
                    break;
                }
            }
        }
        ledger_entry **own = book->latest + (size_t)entry->kind * book->members;
        uint32_t *position = &book->position_of[(size_t)entry->kind * book->members + entry->member];
        if (*position >= sizes[entry->kind] || own[*position]->member != entry->member)
            *position = sizes[entry->kind]++;
        own[*position] = entry;
    }
    return found;
}

static int compare_entries(const void *first, const void *second) {
    const ledger_entry *a = *(ledger_entry *const *)first, *b = *(ledger_entry *const *)second;
    return a->most != b->most ? (a->most > b->most ? 1 : -1) : (a > b) - (a < b);
}

// Where nothing is in doubt, whatever possibly conflicts does so certainly.
static void flag_stretch(ledger *book, ledger_entry **entries, uint32_t count) {
    bool has_doubts = book->time > 0;
    for (uint32_t i = 0; i < count; i++)
        has_doubts |= !entries[i]->is_firm || entries[i]->fewest != entries[i]->most;
    unsigned levels = book->has_hidden_order ? 1 : LEVELS;
    for (unsigned level = 0; level < (has_doubts ? levels : 1); level++) {
        unsigned flag = conflict_flag(level, 0) | (has_doubts ? 0 : conflict_flag(levels - 1, 0));
        if (!sweep(book, entries, count, level, flag, false))
            return;
        sweep(book, entries, count, level, flag, true);
    }
}

// Barriers cut the entries of one block into stretches that cannot conflict with each other.
static void flag_within(ledger *book, ledger_entry **entries, uint32_t count) {
    bool is_one_block = share_block(book, entries[0], entries[count - 1]), is_sorted = true;
    for (uint32_t i = 1; i < count; i++)
        is_sorted &= entries[i - 1]->most <= entries[i]->most;
    if (!is_sorted)
        qsort(entries, count, sizeof(ledger_entry *), compare_entries);
    uint32_t fewest = UINT32_MAX;
    for (uint32_t end = count, start = count; start-- > 0;) {
        fewest = MIN(fewest, entries[start]->fewest);
        if (start > 0 && !(is_one_block && entries[start - 1]->most < fewest))
            continue;
        flag_stretch(book, entries + start, end - start);
        end = start;
    }
}

static void settle_place(ledger *book, uint64_t place) {
    const uint64_t grain = pagemap_key(&book->places, place) & bits_mask(GRAIN_BITS),
                   held = *pagemap_value(&book->places, place);
    if (!held)
        return;
    bool is_contested = visit_is_contested((uint32_t)(held >> 32));
    unsigned flags[ACCESS_KINDS] = {0};
    for (unsigned level = 0; book->outside && level < LEVELS; level++) {
        const uint8_t *against = book->flags_against[book->outside(book->context, grain, level)];
        for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
            flags[kind] |= against[kind] * conflict_flag(level, 0);
    }
    if (!is_contested && !(flags[ACCESS_READ] | flags[ACCESS_WRITE] | flags[ACCESS_ATOMIC]))
        return;
    book->order.count = 0;
    for (uint32_t at = (uint32_t)held; at; at = book->entries.items[at - 1].earlier) {
        ledger_entry *entry = &book->entries.items[at - 1];
        entry->flags = entry->outside_flags =
            (uint8_t)(flags[entry->kind] & (entry->is_firm ? ~0U : conflict_flag(LEVEL_CERTAIN, 0) - 1));
        LIST_ADD(book->memory, book->order, entry);
    }
    ledger_entry **entries = book->order.items;
    for (uint32_t low = 0, high = book->order.count; low + 1 < high; low++) {
        ledger_entry *moved = entries[--high];
        entries[high] = entries[low];
        entries[low] = moved;
    }
    if (is_contested)
        flag_within(book, entries, book->order.count);
    LIST_EACH(entry, book->order)
    if ((*entry)->flags)
        book->report(book->context, grain, *entry);
}

const ledger_entry *ledger_first_reader(const ledger *book, const ledger_entry *write, unsigned level) {
    const ledger_entry *first = NULL;
    LIST_EACH(each, book->order) {
        const ledger_entry *read = *each;
        if (read->kind == ACCESS_READ && (!first || read->member < first->member) &&
            (level == LEVEL_POSSIBLE || read->is_firm) && are_unordered(book, write, read, level))
            first = read;
    }
    return first;
}

static uint64_t likeness_of(const ledger_entry *entry) {
    return visit_mix(visit_mix(0, ~((uint64_t)entry->member << 32 | entry->site)),
                     (uint64_t)entry->most << 32 | entry->fewest) +
           entry->is_firm;
}

// A long loop mostly repeats itself. Once the conflicts so far are reported, only the latest of each like
// access is needed, since whatever orders that one orders the rest.
static void tidy(ledger *book) {
    enum { DROPPED = UINT8_MAX };
    for (uint64_t place = 0; place < pagemap_places(&book->places); place++) {
        settle_place(book, place);
        uint64_t *held = pagemap_value(&book->places, place);
        for (uint32_t at = (uint32_t)*held; at;) {
            ledger_entry *entry = &book->entries.items[at - 1];
            bool is_alone = at == (uint32_t)*held && !entry->earlier;
            entry->flags =
                !is_alone && (*keymap_at(book->memory, &book->seen, likeness_of(entry)))++ ? DROPPED : 0;
            at = entry->earlier;
            entry->earlier = (uint32_t)place;
        }
        keymap_clear(&book->seen);
        *held = 0;
    }
    const uint32_t before = book->entries.count;
    book->entries.count = 0;
    for (const ledger_entry *entry = book->entries.items; entry < book->entries.items + before; entry++)
        if (entry->flags != DROPPED)
            append(book, pagemap_value(&book->places, entry->earlier), *entry);
    // If nothing has come again so far, another try is put off for as long as may be.
    const uint32_t kept = book->entries.count;
    book->tidy_at =
        MAX(kept < UINT32_MAX / 4 ? 4 * kept : UINT32_MAX, kept == before ? FULL_LEDGER : LONG_LEDGER);
}

void ledger_forget(ledger *book) {
    pagemap_clear(&book->places);
    book->has_more_pages = false;
    book->entries.count = book->time = 0;
    book->views.count = 1;
    book->tidy_at = LONG_LEDGER;
    memset(book->view_of, 0, book->lanes * sizeof *book->view_of);
}

void ledger_settle(ledger *book) {
    for (uint64_t place = 0; place < pagemap_places(&book->places); place++)
        settle_place(book, place);
    ledger_forget(book);
}
