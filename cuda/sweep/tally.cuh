// The observer that counts accesses and faults, marks what is written, and signs each block.
#pragma once

#include "sweep/player.cuh"

using Choice = PlainChoice;

// Lanes that mark different bits of one word leave them all to one of them.
DEVICE uint64_t merge_with_neighbours(const uint64_t *word, uint64_t bits) {
#if __CUDA_ARCH__ >= 800
    constexpr int WORTH_MERGING = 4;
    unsigned peers = __match_any_sync(__activemask(), (uint64_t)word);
    if (__popc(peers) < WORTH_MERGING)
        return bits;
    uint64_t all = (uint64_t)__reduce_or_sync(peers, (unsigned)(bits >> 32)) << 32;
    all |= __reduce_or_sync(peers, (unsigned)bits);
    if (__reduce_add_sync(peers, (unsigned)bits_count(bits)) == (unsigned)bits_count(all))
        return own_lane() == (unsigned)bits_trailing_zeros(peers) ? all : 0;
#endif
    return bits;
}

DEVICE uint64_t note_marks(Notes &notes, uint32_t gauges, const marks_summary &done) {
    if (done.repeats.count)
        notes.add(gauges + GAUGE_REPEATS, done.repeats);
    if (done.beyond.count)
        notes.add(gauges + GAUGE_BEYOND, done.beyond);
    return done.fresh;
}

// This and the next give the grains that were fresh.
DEVICE_CALLED uint64_t mark_bytes(Notes &notes, uint32_t gauges, const marks *written, int64_t offset,
                                  uint32_t bytes) {
    const marks map = *written;
    marks_summary done = {};
#pragma unroll 1
    for (grain_range range = marks_clip(&map, &done, offset, bytes); range.at < range.end;) {
        uint64_t word = range.at / 64, bits = marks_take_word(&range);
        bits = IS_WALK ? bits : merge_with_neighbours(&map.bits[word], bits);
        if (bits)
            marks_set(&map, &done, word, bits);
    }
    return note_marks(notes, gauges, done);
}

// Marks some of 64 sound accesses that lie side by side from this offset.
DEVICE_CALLED uint64_t mark_row(Notes &notes, uint32_t gauges, const marks *written, uint64_t offset,
                                unsigned width, uint64_t bits) {
    const marks map = *written;
    uint64_t within = offset - map.part.from, fresh = 0;
    if (width == map.grain && offset >= map.part.from && offset + (64U << width) <= map.part.until &&
        !(within & ((64U << width) - 1))) {
        marks_summary done = {};
        marks_set(&map, &done, within >> width >> 6, bits);
        return note_marks(notes, gauges, done);
    }
    while (bits) {
        uint64_t rest = bits & (bits + (bits & (0 - bits))); // without its lowest stretch
        fresh += mark_bytes(notes, gauges, written, (int64_t)(offset + (bits_trailing_zeros(bits) << width)),
                            bits_count(bits ^ rest) << width);
        bits = rest;
    }
    return fresh;
}

DEVICE_CALLED void note_unsound(Notes &notes, uint64_t buffer_bytes, visit_site site, uint64_t offset,
                                bool is_sure, uint64_t thread) {
    for (unsigned kinds = visit_faults_of(buffer_bytes, site, offset); kinds; kinds &= kinds - 1)
        notes.add(visit_fault_place(site, bits_trailing_zeros(kinds), is_sure), {1, (int64_t)offset, thread});
}

struct Buffer {
    Notes &notes;
    const visit_buffer memory;
    const marks *written;
    const uint32_t gauges;
    sweep_gauge *const own_gauges;
    uint64_t accesses = 0, fresh = 0;
    int64_t lowest = INT64_MAX, highest = INT64_MIN;

    DEVICE Buffer(const sweep_job &job, Notes &notes, uint32_t id)
        : notes(notes), memory(job.buffers[id]),
          written(job.tally.written && job.tally.written[id].bits ? &job.tally.written[id] : nullptr),
          gauges(job.tally.first_buffer_gauge + id * BUFFER_GAUGES), own_gauges(job.gauges + gauges) {}

    DEVICE void count(uint64_t more, int64_t first, int64_t last) {
        accesses += more;
        lowest = first < lowest ? first : lowest;
        highest = last > highest ? last : highest;
    }

    DEVICE ~Buffer() {
        gauge_add_together(own_gauges + GAUGE_ACCESSES, accesses, lowest);
        gauge_add_together(own_gauges + GAUGE_HIGHEST, accesses, ~highest);
        gauge_add_together(own_gauges + GAUGE_FRESH, fresh, 0);
    }
};

// In a walk it holds a row: those of 64 neighbouring accesses that its run of threads has made.
template <visit_site SITE, unsigned ROLE>
struct Site {
    static constexpr uint64_t BYTES = 1U << SITE.width, WITHIN_ROW = 63 * BYTES, NO_ROW = BYTES;
    Buffer &buffer;
    uint64_t row = NO_ROW, bits = 0;

    DEVICE void take_alone(const Player &self, const Visit &seen) {
        int64_t offset = (int64_t)seen.offset;
        buffer.count(1, offset, visit_last(offset, SITE));
        if (!visit_is_sound(&buffer.memory, SITE, seen.offset))
            note_unsound(buffer.notes, buffer.memory.bytes, SITE, seen.offset, seen.sure, self.number());
        if (SITE.kind != ACCESS_READ && buffer.written && offset < (int64_t)buffer.memory.bytes)
            buffer.fresh += mark_bytes(buffer.notes, buffer.gauges, buffer.written, offset, BYTES);
    }

    DEVICE void give_row() {
        if (!IS_WALK || !bits)
            return;
        buffer.count(bits_count(bits), (int64_t)(row + bits_trailing_zeros(bits) * BYTES),
                     (int64_t)(row + (64 - bits_leading_zeros(bits)) * BYTES - 1));
        if (SITE.kind != ACCESS_READ && buffer.written)
            buffer.fresh += mark_row(buffer.notes, buffer.gauges, buffer.written, row, SITE.width, bits);
        bits = 0;
    }

    DEVICE void take_in_row(const Player &self, const Visit &seen) {
        uint64_t start = seen.offset & ~WITHIN_ROW, bit = 1ULL << (seen.offset / BYTES % 64);
        if (CORE_UNLIKELY(start != row || (bits & bit))) {
            give_row();
            row = visit_is_sound(&buffer.memory, SITE, start | WITHIN_ROW) ? start : NO_ROW;
            if (row == NO_ROW) {
                take_alone(self, seen);
                return;
            }
        }
        bits |= bit;
    }

    DEVICE void see(Player &self, const Visit &seen) {
        if constexpr (ROLE & SEE_SIGNED)
            if (seen.may)
                self.sum += visit_mix(visit_mix(seen.round, SITE.id + 1),
                                      visit_sign(self.slot(), seen.sure, seen.epochs, seen.offset));
        if constexpr ((ROLE & SEE_COUNTED) && SITE.kind < ACCESS_KINDS) {
            if (self.job.tally.only_sure ? seen.sure : seen.may) {
                if constexpr (IS_WALK)
                    take_in_row(self, seen);
                else
                    take_alone(self, seen);
            }
        } else if constexpr (ROLE & SEE_COUNTED) {
            if (seen.may)
                buffer.notes.add(visit_fault_place(SITE, FAULT_HAPPENS, seen.sure),
                                 {1, (int64_t)seen.offset, self.number()});
        }
        if constexpr (ROLE & SEE_CUTS)
            if (seen.may)
                self.cut();
    }

    DEVICE ~Site() {
        give_row();
    }
};

DEVICE void finish(const Player &self) {
    if constexpr (!IS_WALK)
        self.add_sum_to_block();
}
