// What the parts of ptx_read share. Each of these functions refuses bad text through the lexer.
#ifndef GRIDLENS_PTX_READER_H
#define GRIDLENS_PTX_READER_H

#include "ptx/dwarf.h"
#include "ptx/lookup.h"
#include "ptx/module.h"
#include "ptx/token.h"

enum { READER_DEEPEST = 64 }; // of scopes, expressions and types

typedef struct reader_scope {
    struct reader_scope *outer;
    uint32_t depth, first_reference;
    bool is_closed;
} reader_scope;

// What a name means in a scope.
typedef struct reader_binding {
    struct reader_binding *hidden;
    const reader_scope *scope;
    ptx_operand meaning;
    uint32_t range;       // the N of %r<N>
    uint32_t ranges_seen; // how many had been declared when this was last found to be the innermost
    uint8_t bits, parts;  // of a register
    bool is_numbered;     // registers get their ids when first used
} reader_binding;

typedef struct {
    const char *text; // the module's copy, once one is needed
    reader_binding *binding, *range;
    // Debug information names variables and labels after their scopes have closed. These are ids plus one, of
    // the last variable with this name and of the function that last declared the name.
    uint32_t variable, function;
} reader_name;

// A use of a label, which may be defined further on.
typedef struct {
    ptx_operand *operand;
    ptx_token token;
    reader_name *name;
    bool needs_label; // and not a prototype or a list
} reader_reference;

// A .loc. Instructions hold positions in the list of these, plus one, until the .file lines have been read.
typedef struct {
    uint32_t file, line;
    uint32_t caller_file, caller_line, caller; // of inlined_at, and that place's own position plus one
} reader_place;

typedef struct {
    ptx_lexer lexer;
    ptx_module *module;
    arena *kept, scratch;
    const char *source_name;
    uint64_t allowance; // what shorthands may still expand to, which keeps memory linear in the text

    lookup_table names;
    reader_scope *scope;
    uint32_t range_count;
    LIST(reader_reference) references;

    ptx_function function; // the one being read
    uint32_t function_id;
    LIST(ptx_instruction) instructions;
    LIST(ptx_operand) operands; // a stack
    LIST(uint32_t) aliases;     // pairs of functions

    lookup_table users_files, places_by_position;
    LIST(reader_place) places;
    uint32_t place, places_before_function;

    dwarf_section abbreviations, information;
} ptx_reader;

// read.c
void *reader_keep(ptx_reader *reader, const void *items, size_t count, size_t size); // the module's copy
void reader_spend(ptx_reader *reader, uint64_t bytes);                               // of the allowance

// read_scope.c
reader_name *reader_intern(ptx_reader *reader, const ptx_token *token);
const char *reader_text(ptx_reader *reader, const ptx_token *token); // the module's copy
void reader_open_scope(ptx_reader *reader);
void reader_close_scope(ptx_reader *reader);
reader_binding *reader_bind(ptx_reader *reader, const ptx_token *token, ptx_operand meaning);
reader_binding *reader_bind_range(ptx_reader *reader, const ptx_token *token, uint32_t count);
reader_binding *reader_find(ptx_reader *reader, const ptx_token *token); // NULL if it is not declared
ptx_token reader_numbered(ptx_reader *reader, const ptx_token *stem, uint32_t number); // one name of stem<N>

// read_constant.c
ptx_operand reader_constant(ptx_lexer *lexer); // an integer, a single or a double
uint64_t reader_integer(ptx_lexer *lexer);
uint32_t reader_count(ptx_lexer *lexer); // a lone number
double reader_real(const ptx_operand *number);

// read_variable.c
bool reader_at_declaration(const ptx_reader *reader);
void reader_declaration(ptx_reader *reader, bool is_extern);
uint32_t reader_parameter(ptx_reader *reader);

// read_instruction.c
void reader_statement(ptx_reader *reader); // a label or an instruction

// read_lines.c
void reader_file(ptx_reader *reader);
void reader_loc(ptx_reader *reader);
bool reader_is_users_file(const ptx_reader *reader, uint64_t file);
void reader_assign_lines(ptx_reader *reader);

// read_section.c
void reader_section(ptx_reader *reader);

// read_debug.c
void reader_attach_debug(ptx_reader *reader);

#endif
