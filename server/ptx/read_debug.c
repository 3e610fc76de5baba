// Gives variables, kernel parameters and local frames the names and types that the DWARF has for them.
#include "ptx/dwarf_types.h"
#include "ptx/reader.h"

#include <stdlib.h>

enum { MOST_ORIGINS = 8 };

typedef struct {
    const char *name;
    const ptx_type *type;
    bool is_users;
} description;

// An inlined or separately defined variable leaves to its origin whatever the two have in common.
static description describe(const ptx_reader *reader, dwarf_types *types, uint32_t id) {
    const char *name = NULL;
    uint32_t type = 0, file = 0;
    for (int step = 0; id && step < MOST_ORIGINS; step++, id = types->entries.items[id].origin) {
        name = name ? name : dwarf_name(types, id);
        type = type ? type : types->entries.items[id].type;
        file = file ? file : types->entries.items[id].file;
    }
    return (description){name, type ? dwarf_type(types, type) : NULL,
                         file && reader_is_users_file(reader, file)};
}

// A type of another size would mislead whoever finds bounds from it.
static void attach(ptx_variable *variable, description found) {
    if (found.name)
        variable->name = found.name;
    if (found.type && (found.type->bytes == variable->bytes || !variable->bytes))
        variable->type = found.type;
    variable->is_users = found.is_users;
}

static void attach_parameters(ptx_reader *reader, dwarf_types *types, const dwarf_entry *entry,
                              const ptx_function *kernel) {
    const dwarf_entry *entries = types->entries.items;
    uint32_t count = 0;
    for (uint32_t id = entry->first_child; id; id = entries[id].next_sibling)
        count += entries[id].tag == DWARF_PARAMETER;
    if (count != kernel->parameters.count)
        return;
    count = 0;
    for (uint32_t id = entry->first_child; id; id = entries[id].next_sibling)
        if (entries[id].tag == DWARF_PARAMETER)
            attach(&reader->module->variables.items[kernel->parameters.items[count++]],
                   describe(reader, types, id));
}

static void attach_variable(ptx_reader *reader, dwarf_types *types, uint32_t id, const reader_name *name) {
    ptx_variable *variable = &reader->module->variables.items[name->variable - 1];
    uint64_t offset = types->entries.items[id].offset;
    description found = describe(reader, types, id);
    if (variable->space != SPACE_LOCAL) {
        if (!offset)
            attach(variable, found);
    } else if (name->function && found.type && found.type->bytes && offset <= variable->bytes &&
               found.type->bytes <= variable->bytes - offset) {
        ptx_local local = {found.name ? found.name : "", found.type, name->variable - 1, offset,
                           found.is_users};
        LIST_ADD(reader->kept, reader->module->functions.items[name->function - 1].locals, local);
    }
}

// Of those that start at one place, the largest comes first, and then the user's.
static int compare_locals(const void *first, const void *second) {
    const ptx_local *a = first, *b = second;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->type->bytes != b->type->bytes)
        return a->type->bytes > b->type->bytes ? -1 : 1;
    return a->is_users != b->is_users ? b->is_users - a->is_users : strncmp(a->name, b->name, 64);
}

static void order_locals(ptx_function *function) {
    ptx_local *locals = function->locals.items;
    if (!locals)
        return;
    qsort(locals, function->locals.count, sizeof *locals, compare_locals);
    uint32_t count = 1;
    for (uint32_t at = 1; at < function->locals.count; at++)
        if (locals[at].frame != locals[count - 1].frame || locals[at].offset != locals[count - 1].offset)
            locals[count++] = locals[at];
    function->locals.count = count;
}

void reader_attach_debug(ptx_reader *reader) {
    dwarf_entries entries = dwarf_decode(&reader->scratch, &reader->abbreviations, &reader->information);
    dwarf_types types = dwarf_types_start(reader->kept, &reader->scratch, entries);
    for (uint32_t id = 1; id < entries.count; id++) {
        const dwarf_entry *entry = &entries.items[id];
        bool is_variable = entry->tag == DWARF_VARIABLE || entry->tag == DWARF_PARAMETER;
        if (!entry->symbol || (!is_variable && entry->tag != DWARF_SUBPROGRAM))
            continue;
        const reader_name *name = lookup_find(&reader->names, entry->symbol->text, entry->symbol->length);
        if (name && is_variable && name->variable)
            attach_variable(reader, &types, id, name);
        else if (name && !is_variable && name->function &&
                 reader->module->functions.items[name->function - 1].is_kernel)
            attach_parameters(reader, &types, entry, &reader->module->functions.items[name->function - 1]);
    }
    LIST_EACH(function, reader->module->functions) {
        order_locals(function);
    }
}
