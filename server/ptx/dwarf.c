#include "ptx/dwarf.h"

#include <stdlib.h>
#include <string.h>

enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0B,
    AT_BIT_SIZE = 0x0D,
    AT_LOW_PC = 0x11,
    AT_UPPER_BOUND = 0x2F,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_DECL_FILE = 0x3A,
    AT_DECLARATION = 0x3C,
    AT_ENCODING = 0x3E,
    AT_SPECIFICATION = 0x47,
    AT_TYPE = 0x49
};
enum { OP_ADDR = 0x03, OP_PLUS_UCONST = 0x23 };
enum { MOST_ATTRIBUTES = 32 }; // some take no bytes, so without a cap time would not be linear

typedef enum { UNKNOWN, NUMBER, ADDRESS, STRING, BLOCK, UNIT_REFERENCE, SECTION_REFERENCE, PRESENT } form_class;
enum { LEB128 = 0xFF };

// Each form's class, and the bytes of its number or length.
static const struct {
    form_class kind;
    uint8_t width;
} forms[] = {[0x01] = {ADDRESS, 8},
             [0x03] = {BLOCK, 2},
             [0x04] = {BLOCK, 4},
             [0x05] = {NUMBER, 2},
             [0x06] = {NUMBER, 4},
             [0x07] = {NUMBER, 8},
             [0x08] = {STRING, 0},
             [0x09] = {BLOCK, LEB128},
             [0x0A] = {BLOCK, 1},
             [0x0B] = {NUMBER, 1},
             [0x0C] = {NUMBER, 1},
             [0x0D] = {NUMBER, LEB128},
             [0x0E] = {NUMBER, 4},
             [0x0F] = {NUMBER, LEB128},
             [0x10] = {SECTION_REFERENCE, 4},
             [0x11] = {UNIT_REFERENCE, 1},
             [0x12] = {UNIT_REFERENCE, 2},
             [0x13] = {UNIT_REFERENCE, 4},
             [0x14] = {UNIT_REFERENCE, 8},
             [0x15] = {UNIT_REFERENCE, LEB128},
             [0x17] = {NUMBER, 4},
             [0x18] = {BLOCK, LEB128},
             [0x19] = {PRESENT, 0}};

// Reading past the end gives zeros, and breaks it.
typedef struct {
    const uint8_t *bytes;
    uint32_t at, end;
    bool is_broken;
} cursor;

typedef struct {
    uint32_t name, form;
} attribute;

typedef struct {
    uint32_t tag;
    bool has_children;
    LIST(attribute) attributes;
} abbreviation;

typedef struct {
    uint32_t parent, last_child;
} family;

typedef struct {
    arena *memory;
    const dwarf_section *section;
    LIST(abbreviation) abbreviations;
    dwarf_entries entries;
    LIST(family) open;
    uint32_t unit, version, next_symbol;
} decoder;

static bool skip(cursor *in, uint64_t bytes) {
    in->is_broken |= bytes > in->end - in->at;
    in->at = in->is_broken ? in->end : in->at + (uint32_t)bytes;
    return !in->is_broken;
}

static uint64_t take(cursor *in, uint32_t width) {
    uint64_t value = 0;
    if (width != LEB128) {
        if (skip(in, width))
            for (uint32_t back = 1; back <= width; back++)
                value = value << 8 | in->bytes[in->at - back];
        return value;
    }
    for (uint32_t shift = 0; skip(in, 1); shift = MIN(shift + 7, 63)) {
        value |= (uint64_t)(in->bytes[in->at - 1] & 0x7F) << shift;
        if (in->bytes[in->at - 1] < 0x80)
            break;
    }
    return value;
}

// Compilers write one table for a module, and number it from 1.
static void read_abbreviations(decoder *state, const dwarf_section *section) {
    cursor in = {section->bytes.items, 0, section->bytes.count, false};
    while (take(&in, LEB128) == state->abbreviations.count + 1ULL) {
        abbreviation shape = {.tag = (uint32_t)take(&in, LEB128)};
        shape.has_children = take(&in, 1);
        for (;;) {
            uint64_t name = take(&in, LEB128), form = take(&in, LEB128);
            if (in.is_broken || shape.attributes.count > MOST_ATTRIBUTES)
                return;
            if (!name && !form)
                break;
            LIST_ADD(state->memory, shape.attributes,
                     (attribute){(uint32_t)name, form < COUNT_OF(forms) ? (uint32_t)form : 0});
        }
        LIST_ADD(state->memory, state->abbreviations, shape);
    }
}

// Offsets are asked for in rising order.
static const dwarf_symbol *symbol_at(decoder *state, uint32_t offset) {
    for (; state->next_symbol < state->section->symbols.count; state->next_symbol++) {
        const dwarf_symbol *symbol = &state->section->symbols.items[state->next_symbol];
        if (symbol->offset >= offset)
            return symbol->offset == offset ? symbol : NULL;
    }
    return NULL;
}

// Understands an address, offsets, or both. Anything else is in registers or in pieces.
static void read_location(decoder *state, dwarf_entry *entry, cursor in) {
    const dwarf_symbol *symbol = NULL;
    uint64_t offset = 0;
    if (in.at < in.end && in.bytes[in.at] == OP_ADDR) {
        symbol = symbol_at(state, ++in.at);
        offset = take(&in, 8);
    }
    while (in.at < in.end) {
        if (take(&in, 1) != OP_PLUS_UCONST)
            return;
        offset += take(&in, LEB128);
    }
    if (in.is_broken)
        return;
    entry->symbol = symbol;
    entry->offset = offset;
    entry->has_offset = true;
}

static void set_number(dwarf_entry *entry, uint32_t name, uint64_t value) {
    if (name == AT_BYTE_SIZE || name == AT_COUNT) {
        entry->size = value;
    } else if (name == AT_UPPER_BOUND) {
        entry->size = value + 1;
    } else if (name == AT_MEMBER_LOCATION) {
        entry->offset = value;
        entry->has_offset = true;
    } else if (name == AT_DECL_FILE) {
        entry->file = (uint32_t)value;
    } else if (name == AT_ENCODING) {
        entry->encoding = (uint8_t)value;
    } else if (name == AT_DECLARATION) {
        entry->is_declaration = value;
    } else if (name == AT_BIT_SIZE) {
        entry->is_bit_field = true;
    }
}

static void set_reference(dwarf_entry *entry, uint32_t name, uint64_t position) {
    if (name == AT_TYPE)
        entry->type = (uint32_t)MIN(position, UINT32_MAX);
    else if (name == AT_ABSTRACT_ORIGIN || name == AT_SPECIFICATION)
        entry->origin = (uint32_t)MIN(position, UINT32_MAX);
}

static void read_attribute(decoder *state, cursor *in, const attribute *field, dwarf_entry *entry) {
    form_class kind = forms[field->form].kind;
    uint32_t start = in->at;
    uint64_t value = take(in, kind == SECTION_REFERENCE && state->version == 2 ? 8 : forms[field->form].width);
    if (kind == NUMBER || kind == PRESENT) {
        set_number(entry, field->name, kind == PRESENT ? 1 : value);
    } else if (kind == UNIT_REFERENCE || kind == SECTION_REFERENCE) {
        set_reference(entry, field->name, kind == UNIT_REFERENCE ? state->unit + value : value);
    } else if (kind == ADDRESS) {
        if (field->name == AT_LOW_PC)
            entry->symbol = symbol_at(state, start);
    } else if (kind == STRING) {
        const char *text = (const char *)in->bytes + start;
        if (skip(in, strnlen(text, in->end - start) + 1) && field->name == AT_NAME)
            entry->name = text;
    } else if (kind == BLOCK) {
        start = in->at;
        if (skip(in, value) && (field->name == AT_LOCATION || field->name == AT_MEMBER_LOCATION))
            read_location(state, entry, (cursor){in->bytes, start, in->at, false});
    } else {
        in->is_broken = true;
    }
}

static void add_entry(decoder *state, const dwarf_entry *entry, bool has_children) {
    uint32_t id = LIST_ADD(state->memory, state->entries, *entry);
    if (state->open.count) {
        family *home = &state->open.items[state->open.count - 1];
        if (home->last_child)
            state->entries.items[home->last_child].next_sibling = id;
        else
            state->entries.items[home->parent].first_child = id;
        home->last_child = id;
    }
    if (has_children)
        LIST_ADD(state->memory, state->open, (family){id, 0});
}

static void read_entries(decoder *state, cursor *in) {
    while (in->at < in->end) {
        dwarf_entry entry = {.position = in->at};
        uint64_t code = take(in, LEB128);
        if (code > state->abbreviations.count)
            return;
        if (!code) {
            state->open.count -= state->open.count > 0;
            continue;
        }
        abbreviation *shape = &state->abbreviations.items[code - 1];
        entry.tag = shape->tag;
        LIST_EACH(field, shape->attributes) {
            read_attribute(state, in, field, &entry);
        }
        if (in->is_broken)
            return;
        add_entry(state, &entry, shape->has_children);
    }
}

static void read_unit(decoder *state, cursor *in) {
    state->unit = in->at;
    uint64_t length = take(in, 4);
    cursor unit = *in;
    skip(in, length);
    unit.end = in->at;
    state->version = (uint32_t)take(&unit, 2);
    if (state->version >= 2 && state->version <= 4 && take(&unit, 4) == 0 && take(&unit, 1) == 8)
        read_entries(state, &unit);
    // What was cut short would pass for a struct with fewer members, or an array with fewer dimensions.
    for (; state->open.count; state->open.count--)
        state->entries.items[state->open.items[state->open.count - 1].parent].tag = 0;
}

static int compare_position(const void *position, const void *entry) {
    uint32_t wanted = *(const uint32_t *)position, found = ((const dwarf_entry *)entry)->position;
    return (wanted > found) - (wanted < found);
}

static uint32_t entry_at(const dwarf_entries *entries, uint32_t position) {
    const dwarf_entry *entry =
        position ? bsearch(&position, entries->items, entries->count, sizeof *entry, compare_position) : NULL;
    return entry ? (uint32_t)(entry - entries->items) : 0;
}

dwarf_entries dwarf_decode(arena *memory, const dwarf_section *abbreviations,
                           const dwarf_section *information) {
    decoder state = {.memory = memory, .section = information};
    LIST_ADD(memory, state.entries, (dwarf_entry){0});
    read_abbreviations(&state, abbreviations);
    for (cursor in = {information->bytes.items, 0, information->bytes.count, false}; in.at < in.end;)
        read_unit(&state, &in);
    LIST_EACH(entry, state.entries) {
        entry->type = entry_at(&state.entries, entry->type);
        entry->origin = entry_at(&state.entries, entry->origin);
    }
    return state.entries;
}
