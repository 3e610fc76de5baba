#include "ptx/dwarf_types.h"

#include "ptx/mangling.h"

#include <inttypes.h>
#include <string.h>

enum { TALLEST = 64, DEEPEST_CALL = 4 * TALLEST, MOST_DIMENSIONS = 16, LONGEST_PART = 200, LONGEST_CHAIN = 32 };
enum {
    ATE_BOOLEAN = 2,
    ATE_FLOAT = 4,
    ATE_SIGNED,
    ATE_SIGNED_CHAR,
    ATE_UNSIGNED,
    ATE_UNSIGNED_CHAR,
    ATE_UTF = 16
};

// A type with how deep its members and items nest.
typedef struct {
    const ptx_type *type;
    uint32_t height;
} measured;

typedef struct dwarf_memo {
    const char *name;
    ptx_type *pointer;
    measured made;
} dwarf_memo;

static const ptx_type void_type = {.kind = TYPE_OPAQUE, .name = "void"};
static const ptx_type bit_field_type = {.kind = TYPE_OPAQUE, .name = "bit field"};
static const measured nothing = {&void_type, 1};

dwarf_types dwarf_types_start(arena *kept, arena *scratch, dwarf_entries entries) {
    return (dwarf_types){kept, scratch, entries, .memos = ARENA_NEW(scratch, dwarf_memo, entries.count)};
}

// NVVM mangles some names that are in a namespace, and makes some up for what has none.
static const char *source_name(arena *memory, const char *name) {
    if (strcmp(name, "**128-BIT SIGNED INTEGER**") == 0)
        return "__int128";
    if (strcmp(name, "**128-BIT UNSIGNED INTEGER**") == 0)
        return "unsigned __int128";
    char *copy = arena_text(memory, name, strlen(name));
    for (char *letter = copy; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    const char *plain = mangling_source_name(memory, copy);
    return strncmp(plain, "_Z", 2) == 0 ? "" : plain;
}

const char *dwarf_name(dwarf_types *types, uint32_t entry) {
    const char *written = types->entries.items[entry].name;
    dwarf_memo *memo = &types->memos[entry];
    if (!memo->name)
        memo->name = written ? source_name(types->kept, written) : "";
    return *memo->name ? memo->name : NULL;
}

static const char *name_or(dwarf_types *types, uint32_t entry, const char *otherwise) {
    const char *name = dwarf_name(types, entry);
    return name ? name : otherwise;
}

static bool is_alias(uint32_t tag) {
    return tag == DWARF_TYPEDEF || tag == DWARF_CONST || tag == DWARF_VOLATILE || tag == DWARF_RESTRICT ||
           tag == DWARF_ATOMIC;
}

static bool is_pointer(uint32_t tag) {
    return tag == DWARF_POINTER || tag == DWARF_REFERENCE || tag == DWARF_RVALUE_REFERENCE;
}

static bool is_struct(uint32_t tag) {
    return tag == DWARF_STRUCTURE || tag == DWARF_CLASS || tag == DWARF_UNION;
}

static const char *type_name(dwarf_types *types, uint32_t id) {
    uint32_t tag = types->entries.items[id].tag;
    return name_or(types, id,
                   is_struct(tag)             ? "unnamed struct"
                   : tag == DWARF_ENUMERATION ? "unnamed enum"
                                              : "void");
}

static ptx_type *new_type(dwarf_types *types, ptx_type_kind kind, const char *name, uint64_t bytes) {
    ptx_type *type = ARENA_NEW(types->kept, ptx_type, 1);
    *type = (ptx_type){.kind = kind, .name = name, .bytes = bytes};
    return type;
}

// A pointer is named before its target is made, so from the entries.
static const char *pointer_name(dwarf_types *types, uint32_t id) {
    char stars[LONGEST_CHAIN + 1] = "";
    for (int step = 0, count = 0; step < LONGEST_CHAIN; step++, id = types->entries.items[id].type) {
        uint32_t tag = types->entries.items[id].tag;
        if (is_pointer(tag))
            stars[count++] = '*';
        else if (!is_alias(tag) && tag != DWARF_ARRAY)
            break;
    }
    return arena_print(types->kept, "%.*s %s", LONGEST_PART, type_name(types, id), stars);
}

static ptx_type_kind scalar_kind(const dwarf_entry *entry) {
    if (!entry->size || entry->size > 16 || !powerof2(entry->size))
        return TYPE_OPAQUE;
    if (entry->tag == DWARF_ENUMERATION) // NVVM does not say which integer it is
        return TYPE_SIGNED;
    switch (entry->tag == DWARF_BASE ? entry->encoding : 0) {
    case ATE_BOOLEAN:
        return TYPE_BOOL;
    case ATE_FLOAT:
        return TYPE_FLOAT;
    case ATE_SIGNED:
    case ATE_SIGNED_CHAR:
        return TYPE_SIGNED;
    case ATE_UNSIGNED:
    case ATE_UNSIGNED_CHAR:
    case ATE_UTF:
        return TYPE_UNSIGNED;
    default:
        return TYPE_OPAQUE;
    }
}

static measured make(dwarf_types *types, uint32_t id, uint32_t depth);

static const char *array_name(dwarf_types *types, const ptx_type *item, uint64_t count) {
    int length = (int)strnlen(item->name, LONGEST_PART);
    const char *inner = item->kind == TYPE_ARRAY ? memchr(item->name, '[', (size_t)length) : NULL;
    return arena_print(types->kept, "%.*s[%.0" PRIu64 "]%.*s", inner ? (int)(inner - item->name) : length,
                       item->name, count, LONGEST_PART, inner ? inner : "");
}

static measured make_array(dwarf_types *types, const dwarf_entry *entry, uint32_t depth) {
    uint64_t counts[MOST_DIMENSIONS] = {0};
    uint32_t rank = 0;
    for (uint32_t id = entry->first_child; id; id = types->entries.items[id].next_sibling) {
        if (rank == MOST_DIMENSIONS || types->entries.items[id].tag != DWARF_SUBRANGE)
            return nothing;
        counts[rank++] = types->entries.items[id].size;
    }
    measured item = make(types, entry->type, depth + 1);
    for (rank = MAX(rank, 1); rank--;) {
        uint64_t bytes = 0;
        if (item.height >= TALLEST || __builtin_mul_overflow(counts[rank], item.type->bytes, &bytes))
            return nothing;
        ptx_type *array = new_type(types, TYPE_ARRAY, array_name(types, item.type, counts[rank]), bytes);
        array->target = item.type;
        item = (measured){array, item.height + 1};
    }
    return item;
}

// NVVM writes a base class as a member with a name such as __b_4Base.
static bool is_base(const dwarf_entry *field) {
    return field->tag == DWARF_INHERITANCE || (field->name && strncmp(field->name, "__b_", 4) == 0);
}

static measured make_struct(dwarf_types *types, uint32_t id, uint32_t depth) {
    const dwarf_entry *entry = &types->entries.items[id];
    ptx_type *type = new_type(types, TYPE_STRUCT, type_name(types, id), entry->size);
    uint32_t height = 0;
    for (uint32_t child = entry->first_child; child; child = types->entries.items[child].next_sibling) {
        const dwarf_entry *field = &types->entries.items[child];
        if ((field->tag != DWARF_MEMBER && field->tag != DWARF_INHERITANCE) || field->is_declaration)
            continue;
        measured inner =
            field->is_bit_field ? (measured){&bit_field_type, 1} : make(types, field->type, depth + 1);
        bool is_placed = field->has_offset || field->is_bit_field || entry->tag == DWARF_UNION;
        if (!is_placed || inner.height >= TALLEST || field->offset > type->bytes ||
            inner.type->bytes > type->bytes - field->offset)
            return (measured){new_type(types, TYPE_OPAQUE, type->name, type->bytes), 1};
        const char *name = is_base(field) ? inner.type->name : name_or(types, child, "");
        LIST_ADD(types->kept, type->members, (ptx_member){name, field->offset, inner.type});
        height = MAX(height, inner.height);
        if (entry->tag == DWARF_UNION)
            break;
    }
    return (measured){type, height + 1};
}

static measured make_new(dwarf_types *types, uint32_t id, uint32_t depth) {
    const dwarf_entry *entry = &types->entries.items[id];
    if (is_alias(entry->tag) || (entry->tag == DWARF_ENUMERATION && entry->type))
        return make(types, entry->type, depth + 1);
    if (entry->tag == DWARF_ARRAY)
        return make_array(types, entry, depth);
    if (is_struct(entry->tag) && !entry->is_declaration)
        return make_struct(types, id, depth);
    if (!is_pointer(entry->tag))
        return (measured){new_type(types, scalar_kind(entry), type_name(types, id), entry->size), 1};
    types->memos[id].pointer = new_type(types, TYPE_POINTER, pointer_name(types, id), 8);
    LIST_ADD(types->scratch, types->pointers, id);
    return (measured){types->memos[id].pointer, 1};
}

static measured make(dwarf_types *types, uint32_t id, uint32_t depth) {
    dwarf_memo *memo = &types->memos[id];
    if (!memo->made.type) {
        memo->made = nothing; // which is what a type that contains itself finds
        if (id && depth < DEEPEST_CALL)
            memo->made = make_new(types, id, depth);
    }
    return memo->made;
}

const ptx_type *dwarf_type(dwarf_types *types, uint32_t entry) {
    const ptx_type *type = make(types, entry, 0).type;
    while (types->pointers.count) {
        uint32_t id = types->pointers.items[--types->pointers.count];
        types->memos[id].pointer->target = make(types, types->entries.items[id].type, 0).type;
    }
    return type;
}
