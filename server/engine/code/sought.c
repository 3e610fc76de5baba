#include "engine/code/sought.h"

#include "core/portable.h"

#include <stdlib.h>

enum { SIEVE_BITS = 5 }; // the logarithm of its fewest bits for each index

static uint64_t bucket_of(const sought_list *list, int64_t index) {
    return ((uint64_t)index - (uint64_t)list->lowest) >> list->shift;
}

static int compare_items(const void *first, const void *second) {
    int64_t a = ((const sought_index *)first)->index, b = ((const sought_index *)second)->index;
    return (a > b) - (a < b);
}

static void sort(sought_list *list, const int64_t *indices) {
    for (uint64_t i = 0; i < list->count; i++)
        list->starts[bucket_of(list, indices[i])]++;
    for (uint64_t bucket = 0; bucket < list->buckets; bucket++)
        list->starts[bucket + 1] += list->starts[bucket];
    for (uint64_t i = 0; i < list->count; i++)
        list->items[--list->starts[bucket_of(list, indices[i])]] = (sought_index){indices[i], i};
    for (const uint64_t *start = list->starts; start < list->starts + list->buckets; start++)
        if (start[1] - start[0] > 1)
            qsort(list->items + start[0], start[1] - start[0], sizeof *list->items, compare_items);
}

sought_list sought_make(arena *memory, const int64_t *indices, uint64_t count) {
    sought_list list = {ARENA_NEW(memory, sought_index, count), count, .lowest = indices[0]};
    list.sieve_mask = bits_mask(64U + SIEVE_BITS - (unsigned)bits_leading_zeros(count));
    list.sieve = ARENA_NEW(memory, uint64_t, list.sieve_mask / 64 + 1);
    int64_t highest = list.lowest;
    for (uint64_t i = 0; i < count; i++) {
        list.lowest = MIN(list.lowest, indices[i]);
        highest = MAX(highest, indices[i]);
        list.sieve[((uint64_t)indices[i] & list.sieve_mask) / 64] |= 1ULL << (uint64_t)indices[i] % 64;
    }
    while (bucket_of(&list, highest) >= count)
        list.shift++;
    list.buckets = bucket_of(&list, highest) + 1;
    list.starts = ARENA_NEW(memory, uint64_t, list.buckets + 1);
    sort(&list, indices);
    return list;
}

const sought_index *sought_find(const sought_list *list, int64_t index) {
    uint64_t bucket = bucket_of(list, index);
    if (bucket >= list->buckets)
        return NULL;
    uint64_t low = list->starts[bucket], end = list->starts[bucket + 1];
    for (uint64_t high = end; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (list->items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && list->items[low].index == index ? &list->items[low] : NULL;
}
