// Decodes DWARF 2 to 4 into a flat list of entries, with the few attributes that describe variables.
#ifndef GRIDLENS_PTX_DWARF_H
#define GRIDLENS_PTX_DWARF_H

#include "base/arena.h"

// A name whose address belongs at an offset in a section.
typedef struct {
    const char *text;
    uint32_t length, offset;
} dwarf_symbol;

typedef struct {
    LIST(uint8_t) bytes;
    LIST(dwarf_symbol) symbols; // by offset
} dwarf_section;

typedef enum {
    DWARF_ARRAY = 0x01,
    DWARF_CLASS = 0x02,
    DWARF_ENUMERATION = 0x04,
    DWARF_PARAMETER = 0x05,
    DWARF_MEMBER = 0x0D,
    DWARF_POINTER = 0x0F,
    DWARF_REFERENCE = 0x10,
    DWARF_STRUCTURE = 0x13,
    DWARF_TYPEDEF = 0x16,
    DWARF_UNION = 0x17,
    DWARF_INHERITANCE = 0x1C,
    DWARF_SUBRANGE = 0x21,
    DWARF_BASE = 0x24,
    DWARF_CONST = 0x26,
    DWARF_SUBPROGRAM = 0x2E,
    DWARF_VARIABLE = 0x34,
    DWARF_VOLATILE = 0x35,
    DWARF_RESTRICT = 0x37,
    DWARF_RVALUE_REFERENCE = 0x42,
    DWARF_ATOMIC = 0x47
} dwarf_tag;

typedef struct {
    const char *name;           // in the section's bytes, or NULL
    const dwarf_symbol *symbol; // the base of a variable's address, or a function's first label, or NULL
    uint64_t offset;            // from that symbol, or of a member
    uint64_t size;              // a type's bytes, or a subrange's items
    uint32_t position;          // in the section
    // Positions in the list. Entry 0 is blank, and stands for none.
    uint32_t type, origin, first_child, next_sibling; // the origin is an abstract one or a specification
    uint32_t tag, file;
    uint8_t encoding;
    bool has_offset, is_declaration, is_bit_field;
} dwarf_entry;

typedef LIST(dwarf_entry) dwarf_entries;

// Gives the entries up to the first thing that is malformed or unknown. They point into `information`.
// Children and siblings come later in the list, but types and origins may form cycles.
dwarf_entries dwarf_decode(arena *memory, const dwarf_section *abbreviations, const dwarf_section *information);

#endif
