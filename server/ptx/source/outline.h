// The declarations of a source file, outside every function and class: which are kernels, and which are host
// code that NVRTC would refuse.
#ifndef GRIDLENS_PTX_SOURCE_OUTLINE_H
#define GRIDLENS_PTX_SOURCE_OUTLINE_H

#include "ptx/source/text.h"

enum { OUTLINE_SCOPE_BYTES = 256 };

typedef enum {
    DECLARED_KERNEL,
    DECLARED_DEVICE,   // anything else with a qualifier such as __device__
    DECLARED_FUNCTION, // without one
    DECLARED_LAUNCHER, // main, or a function that launches a kernel
    DECLARED_OTHER,    // a type, a variable or a macro's definition
} declaration_kind;

typedef struct {
    uint32_t first, end; // tokens of the code, or for a macro of the directives
    uint32_t name;       // the first token that it declares, or `end`
    uint32_t scope;      // the namespace around it, or 0
    declaration_kind kind;
    bool is_macro, is_template, is_kept;
} declaration;

typedef struct {
    uint32_t name; // a token, which is a word unless the namespace has no name
    uint32_t outer;
} outline_scope;

// Starts zeroed.
typedef struct {
    declaration *at;
    uint32_t count;
    outline_scope *scopes; // from 1 on
    uint32_t scope_count;
    bool *is_macro;        // for each word
    bool *is_namespace;    // for each word: whether the text opens one of that name
    uint32_t *kernels;     // for each word: its first kernel plus one, 0, or UINT32_MAX if namespaces differ
    uint32_t kernel_marks; // how often __global__ is written, or a macro that holds it is used
} code_outline;

// Also sets the tokens' `declares`.
bool code_outline_read(code_outline *outline, code_text *text, problem *fault);
void code_outline_free(code_outline *outline);

// Gives the declaration of the code around an offset, or NULL.
const declaration *code_outline_find(const code_outline *outline, const code_text *text, size_t offset);

// Whether it is a kernel whose name is not qualified, and so belongs to the namespace around it.
bool code_outline_introduces_kernel(const code_text *text, const declaration *declared);

// Gives a kernel of that name if all such are in one namespace, or else NULL.
const declaration *code_outline_only_kernel(const code_outline *outline, uint32_t word);

// Writes a namespace as in "a::b::", or as much of it as fits.
void code_outline_write_scope(const code_outline *outline, const code_text *text, uint32_t scope,
                              char name[OUTLINE_SCOPE_BYTES]);

#endif
