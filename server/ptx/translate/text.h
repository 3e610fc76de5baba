// The translator's questions about the user's text, answered from the compiler's notes on it.
#ifndef GRIDLENS_PTX_TRANSLATE_TEXT_H
#define GRIDLENS_PTX_TRANSLATE_TEXT_H

#include "base/arena.h"
#include "ptx/compiler.h"

typedef struct {
    const char *start, *end;
} text_span;

typedef struct {
    text_span all;
    LIST(const char *) lines; // where each starts
    LIST(text_span) macros;
} source_text;

// Takes a compiled_code's `text`.
source_text text_open(arena *memory, const char *text);

text_span text_line(const source_text *source, uint32_t line);

// The statements that a line is part of.
text_span text_statements(const source_text *source, uint32_t line);

bool text_has_word(text_span span, const char *word);
bool text_is_in_macro(const source_text *source, const char *word);

// Whether some of a line may not run when the rest does.
bool text_has_condition(text_span line);

// Whether the host or another kernel may change a variable before the launch.
bool text_may_change(const compiled_code *notes, const char *variable, bool is_constant_memory);

// The size of a shared array's elements, if all of that name are declared with one of CUDA's own types and
// agree; else 0.
uint64_t text_shared_element_bytes(const compiled_code *notes, const char *variable);

#endif
