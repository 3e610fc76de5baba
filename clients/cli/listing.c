#include "listing.h"

#include "walk.h"

// Numbers stay as the server wrote them, and a position loses its brackets.
static span cell_of(span value) {
    switch (*value.start) {
    case '"':
    case '[':
        return (span){value.start + 1, value.length - 2};
    case 't':
        return span_of("yes");
    case 'f':
        return span_of("no");
    case 'n':
        return span_of(TABLE_BLANK);
    default:
        return value;
    }
}

static void add_list(walk *json, table_column *column) {
    for (walk_open(json, '['); walk_has_more(json);)
        table_add(column, cell_of(walk_value(json)));
}

// Opens the value of the reply's member of this name.
static walk open_member(const char *reply, const char *name, char opening) {
    walk json = {reply, false};
    bool is_found = false;
    for (walk_open(&json, '{'); !is_found && walk_has_more(&json);) {
        is_found = span_equals(walk_name(&json), span_of(name));
        if (!is_found)
            walk_value(&json);
    }
    json.is_lost |= !is_found;
    walk_open(&json, opening);
    return json;
}

bool listing_of_columns(const char *reply, table *out) {
    walk json = open_member(reply, "columns", '{');
    while (walk_has_more(&json))
        add_list(&json, table_add_column(out, walk_name(&json)));
    return !json.is_lost;
}

enum { INDEX, COUNT, BLOCK, THREAD, SLOT, WARP, LANE, IN_BLOCK, OWNER_COLUMNS };

static void read_member(walk *json, span name, const table *out, span *row) {
    span cell = cell_of(walk_value(json));
    for (size_t column = 0; column < OWNER_COLUMNS; column++)
        if (span_equals(out->columns[column].heading, name)) {
            row[column] = cell;
            return;
        }
}

static void add_cells(table *out, const span *row, size_t first, size_t last) {
    for (size_t column = first; column <= last; column++)
        table_add(&out->columns[column], row[column]);
}

static size_t add_owners(walk *json, table *out, span *row) {
    size_t count = 0;
    for (walk_open(json, '['); walk_has_more(json); count++) {
        for (walk_open(json, '{'); walk_has_more(json);)
            read_member(json, walk_name(json), out, row);
        add_cells(out, row, BLOCK, LANE);
    }
    return count;
}

// Each owner's row repeats what belongs to the index. An index without owners still has a row.
static void add_result(walk *json, table *out) {
    span row[OWNER_COLUMNS] = {0};
    size_t owners = 0;
    for (walk_open(json, '{'); walk_has_more(json);) {
        span name = walk_name(json);
        if (span_equals(name, span_of("owners")))
            owners = add_owners(json, out, row);
        else
            read_member(json, name, out, row);
    }
    if (!owners)
        add_cells(out, row, INDEX, IN_BLOCK);
    for (; owners > 0; owners--) {
        add_cells(out, row, INDEX, COUNT);
        add_cells(out, row, IN_BLOCK, IN_BLOCK);
    }
}

bool listing_of_owners(const char *reply, table *out) {
    static const char *const headings[OWNER_COLUMNS] = {"index", "count", "block", "thread",
                                                        "slot",  "warp",  "lane",  "in_block"};
    for (size_t column = 0; column < OWNER_COLUMNS; column++)
        table_add_column(out, span_of(headings[column]))->is_optional = true;
    walk json = open_member(reply, "results", '[');
    while (walk_has_more(&json))
        add_result(&json, out);
    return !json.is_lost;
}

bool listing_of_gather(const char *reply, table *out) {
    span shared = span_of(""), global = span_of("");
    walk json = {reply, false};
    for (walk_open(&json, '{'); walk_has_more(&json);) {
        span name = walk_name(&json);
        if (span_equals(name, span_of("values")))
            add_list(&json, table_add_column(out, span_of("value")));
        else if (span_equals(name, span_of("from_shared")))
            add_list(&json, table_add_column(out, name));
        else if (span_equals(name, span_of("shared_reads")))
            shared = cell_of(walk_value(&json));
        else if (span_equals(name, span_of("global_reads")))
            global = cell_of(walk_value(&json));
        else
            walk_value(&json);
    }
    text_add(&out->footer, shared);
    text_add(&out->footer, span_of(" reads from shared memory and "));
    text_add(&out->footer, global);
    text_add(&out->footer, span_of(" from global\n"));
    return !json.is_lost && out->count == 2;
}
