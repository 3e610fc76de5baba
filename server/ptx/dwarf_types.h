// Makes the module's types and names from DWARF entries, each once and only when it is asked for.
#ifndef GRIDLENS_PTX_DWARF_TYPES_H
#define GRIDLENS_PTX_DWARF_TYPES_H

#include "ptx/dwarf.h"
#include "ptx/module.h"

typedef struct {
    arena *kept, *scratch; // for what is given out, and for the rest
    dwarf_entries entries;
    struct dwarf_memo *memos;
    LIST(uint32_t) pointers; // whose targets are still to be made
} dwarf_types;

dwarf_types dwarf_types_start(arena *kept, arena *scratch, dwarf_entries entries);

// Never NULL: what is not understood is opaque.
const ptx_type *dwarf_type(dwarf_types *types, uint32_t entry);

// As in the source, in printable ASCII. NULL if the entry has none.
const char *dwarf_name(dwarf_types *types, uint32_t entry);

#endif
