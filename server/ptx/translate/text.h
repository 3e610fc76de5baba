// What PTX has lost, and only the user's text can tell. These look at words and semicolons, not at C++, so each
// answer only ever makes a finding less certain or a name more exact.
#ifndef GRIDLENS_PTX_TRANSLATE_TEXT_H
#define GRIDLENS_PTX_TRANSLATE_TEXT_H

#include "base/arena.h"

typedef struct {
    const char *start, *end;
} text_span;

typedef struct {
    text_span all;
    LIST(const char *) lines; // where each starts
    LIST(text_span) macros;
} source_text;

source_text text_open(arena *memory, const char *text);

text_span text_line(const source_text *source, uint32_t line);

// The statements that a line is part of.
text_span text_statements(const source_text *source, uint32_t line);

bool text_has_word(text_span span, const char *word);
bool text_is_in_macro(const source_text *source, const char *word);

// Whether some of a line may not run when the rest does.
bool text_has_condition(text_span line);

// Whether the host or another kernel may change a variable before the launch.
bool text_may_change(const source_text *source, const char *variable, bool is_constant_memory);

// The size of a shared array's elements, if it is declared with one of CUDA's own types; else 0.
uint64_t text_shared_element_bytes(const source_text *source, const char *variable);

#endif
