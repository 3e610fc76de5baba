#include "json/bulk.h"

#include "json/place.h"

static uint64_t count_byte(const char *text, size_t length, char wanted) {
    uint64_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == wanted;
    return count;
}

void bulk_begin(bulk_reader *reader, const bulk_field *field, bool is_whole_body, uint64_t start,
                text_place place, uint64_t body_bytes, const segment_sink *sink) {
    *reader = (bulk_reader){
        .array = {.field = field, .shape = ARRAY_FLAT, .start = start},
        .open = {.place = place,
                 .field = is_whole_body ? NULL : field->name,
                 .may_hold_rows = field->holds == BULK_VECTORS},
        .tally = {.depth = 1},
        .body_bytes = body_bytes,
        .sink = sink,
    };
}

static void find_shape(bulk_reader *reader, char first) {
    bulk_array *array = &reader->array;
    if (array->field->holds == BULK_INTEGERS)
        array->shape = ARRAY_INTEGERS;
    else if (array->field->holds == BULK_VECTORS && (first == '[' || first == '{'))
        array->shape = first == '[' ? ARRAY_ROWS : ARRAY_OBJECTS;
    array->dimension = array->shape == ARRAY_ROWS || array->shape == ARRAY_OBJECTS ? ARRAY_OPEN_ROW : 0;
    reader->has_shape = true;
}

// The first row's length is every row's.
static void find_dimension(bulk_array *array, const char *text, size_t length) {
    const char *end = memchr(text, array->shape == ARRAY_ROWS ? ']' : '}', length);
    if (!end)
        return;
    bool is_empty = array->shape == ARRAY_ROWS && array->count == 0 && array_skip_space(text + 1) == end;
    array->dimension = is_empty ? 0 : array->count + count_byte(text, (size_t)(end - text), ',') + 1;
}

// The rest of the body will hold values about as densely as this segment, and never more than one in two bytes.
static uint64_t likely_total(const bulk_reader *reader, const segment *piece) {
    uint64_t stored = piece->stored_at + piece->items.count * sizeof(uint64_t),
             read = reader->open.place.offset;
    if (reader->body_bytes <= read || piece->items.length < 1024)
        return stored;
    double density = (double)piece->items.count / (double)piece->items.length;
    return stored +
           (uint64_t)(MIN(1.05 * density, 0.5) * (double)(reader->body_bytes - read)) * sizeof(uint64_t);
}

// Sends on the first `length` bytes of the open segment. The rest starts the next one.
static bool send_segment(bulk_reader *reader, size_t length, segment_ending ending, problem *fault) {
    segment piece = reader->open, *next = &reader->open;
    const char *text = piece.text.data;
    size_t rest = piece.items.length - length;
    slab fresh = {0};
    bool ok = rest == 0 || slab_take(&fresh, fault);
    while (ok && fresh.capacity < rest)
        ok = slab_grow(&fresh, 0, fault);
    if (!ok) {
        slab_return(&fresh);
        return false;
    }
    if (rest > 0)
        memcpy(fresh.data, text + length, rest);
    next->text = fresh;
    next->items.length = reader->searched = rest;
    memset(piece.text.data + length, 0, DECIMAL_READ_AHEAD);

    tally before = reader->tally;
    reader->tally.commas = count_byte(fresh.data, rest, ',');
    reader->tally.newlines = count_byte(fresh.data, rest, '\n');
    uint64_t newlines = before.newlines - reader->tally.newlines;
    const char *line = newlines ? (const char *)memrchr(text, '\n', length) + 1 : text;
    // Valid arrays are ASCII, so bytes are columns.
    next->place = (text_place){piece.place.offset + length, piece.place.line + newlines,
                               (newlines ? 1 : piece.place.column) + (uint64_t)(text + length - line)};

    bulk_array *array = &reader->array;
    if (array->dimension == ARRAY_OPEN_ROW)
        find_dimension(array, text, length);
    if (ending == SEGMENT_LAST)
        piece.text.data[length - 1] = ',';
    uint64_t count = before.commas - reader->tally.commas + (ending == SEGMENT_LAST);
    piece.items = (array_segment){text, length, array->shape, array->dimension, array->count, count, NULL};
    piece.ending = ending;
    piece.stored_at = (array->start + array->count) * sizeof(uint64_t);
    piece.likely_total = likely_total(reader, &piece);
    array->count += count;
    return reader->sink->take(reader->sink->context, &piece, fault);
}

// The length of the open segment up to its last comma (between objects, if it holds objects), or 0.
static size_t find_cut(bulk_reader *reader) {
    const char *text = reader->open.text.data, *from = text + reader->searched;
    const char *comma = text + reader->open.items.length;
    reader->searched = reader->open.items.length;
    // An object has at most two commas. After more the text is faulty, and any cut will do.
    for (int passed = 0; (comma = memrchr(from, ',', (size_t)(comma - from))); passed++) {
        const char *before = comma;
        while (before > text && array_is_space(before[-1]))
            before--;
        if (reader->array.shape != ARRAY_OBJECTS || (before > text && before[-1] == '}'))
            return (size_t)(comma + 1 - text);
        if (passed > 64)
            return (size_t)(comma + 1 - text);
    }
    return 0;
}

// Spaces before the first item need no segment, and an empty array has none at all.
static void skip_opening(bulk_reader *reader, const char **data, const char *end) {
    const char *at = *data;
    while (at < end && array_is_space(*at))
        at++;
    if (at < end) {
        reader->is_closed = *at == ']';
        find_shape(reader, *at);
        at += reader->is_closed;
    }
    reader->open.place = place_after(reader->open.place, *data, (size_t)(at - *data));
    *data = at;
}

bool bulk_feed(bulk_reader *reader, const char **data, const char *end, problem *fault) {
    if (!reader->has_shape)
        skip_opening(reader, data, end);
    segment *open = &reader->open;
    const size_t step = reader->sink->segment_bytes;
    while (*data < end && !reader->is_closed) {
        if (!open->text.data && !slab_take(&open->text, fault))
            return false;
        size_t length = open->items.length, goal = (length / step + 1) * step;
        if (goal > open->text.capacity && !slab_grow(&open->text, length, fault))
            return false;
        size_t taken = tally_copy(&reader->tally, open->text.data + length, *data,
                                  MIN((size_t)(end - *data), goal - length), reader->sink->is_for_gpu);
        *data += taken;
        open->items.length += taken;
        reader->is_closed = reader->tally.depth == 0;
        size_t cut = reader->is_closed ? open->items.length : open->items.length == goal ? find_cut(reader) : 0;
        if (cut > 0 && !send_segment(reader, cut, reader->is_closed ? SEGMENT_LAST : SEGMENT_MORE, fault))
            return false;
    }
    return true;
}

bool bulk_cut_short(bulk_reader *reader, problem *fault) {
    if (!reader->open.text.data && !slab_take(&reader->open.text, fault))
        return false;
    return send_segment(reader, reader->open.items.length, SEGMENT_CUT_SHORT, fault);
}

void bulk_free(bulk_reader *reader) {
    slab_return(&reader->open.text);
}
