// A PTX module as it was written, with its names resolved and its debug information attached. The reader knows
// PTX's syntax, and nothing of what an instruction does.
#ifndef GRIDLENS_PTX_MODULE_H
#define GRIDLENS_PTX_MODULE_H

#include "base/arena.h"
#include "core/layout.h"

// A C++ type, with typedefs and qualifiers stripped. An enumeration is its integer, and a reference a pointer.
typedef struct ptx_type ptx_type;

typedef struct {
    const char *name;
    uint64_t offset;
    const ptx_type *type;
} ptx_member;

typedef enum {
    TYPE_OPAQUE, // void, functions, bit fields, incomplete types
    TYPE_BOOL,
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT
} ptx_type_kind;

// Only pointers form cycles, and other nesting is at most 64 deep. Members and items lie within `bytes`.
struct ptx_type {
    ptx_type_kind kind;
    const char *name; // never NULL
    uint64_t bytes;
    const ptx_type *target;   // never NULL for a pointer or an array. Each dimension is an array of its own
    LIST(ptx_member) members; // bases first, each as one member; no static ones; of a union only the first
};

typedef enum {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PARAMETER
} ptx_space;

typedef struct {
    const char *symbol;
    const char *name;     // as in the source if that can be told, else the symbol
    const ptx_type *type; // NULL without debug information, which NVRTC omits for a function's own
                          // __shared__ and static variables
    ptx_space space;
    uint64_t bytes;         // 0 for an array without a size
    uint32_t alignment;     // at least 1
    ptx_type_kind declared; // by .u32, .f64 and so on; opaque for .b8 to .b128
    uint32_t item_bytes;    // of that declared type
    bool is_array, is_extern;
    bool is_users; // declared in the user's file. Without DWARF: shared, and named by code in that file
    const uint8_t *initial; // the bytes that its initialiser gives; the rest are 0. NULL if it has none, or
    uint64_t initial_bytes; // if it holds addresses
} ptx_variable;

typedef enum {
    OPERAND_NONE,
    OPERAND_REGISTER, // `id` counts within the function. Each part of a vector register is one of its own
    OPERAND_INTEGER,  // `value`. WARP_SZ is 32
    OPERAND_SINGLE,   // `value` holds the bits of a 0f constant
    OPERAND_DOUBLE,   // `value` holds the bits of a 0d or decimal constant
    OPERAND_SPECIAL,  // `name`, such as "%tid.x": a name with a percent sign that was not declared
    OPERAND_VARIABLE, // `id` in the module's variables, plus `value` bytes
    OPERAND_FUNCTION, // `id` in the module's functions
    OPERAND_LABEL,    // `id` is the instruction that follows it, which may be one past the last
    OPERAND_SINK,     // _, and the names of call prototypes and call target lists
    OPERAND_ADDRESS,  // [items[0] + value]. Textures and tensors have more items
    OPERAND_VECTOR,   // {items}
    OPERAND_PAIR,     // items[0]|items[1]
    OPERAND_LIST      // (items) in a call, and the labels that a .branchtargets name stands for
} ptx_operand_kind;

typedef struct ptx_operand {
    ptx_operand_kind kind;
    bool is_negated; // by !
    uint32_t id, count;
    uint64_t value;
    const char *name;
    const struct ptx_operand *items;
} ptx_operand;

typedef struct {
    const char *opcode; // with its modifiers: "ld.global.v4.f32"
    ptx_operand guard;  // a register, or none
    const ptx_operand *operands;
    uint32_t operand_count;
    // In the user's text. For compiled source that is the innermost place in the user's file, through any
    // inlined_at, or 0 if there is none in this function.
    uint32_t line;
} ptx_instruction;

// A source variable that lives in a local frame.
typedef struct {
    const char *name;
    const ptx_type *type;
    uint32_t frame; // the .local variable
    uint64_t offset;
    bool is_users;
} ptx_local;

typedef struct {
    const char *symbol;
    bool is_kernel, has_body;
    // Variables of SPACE_PARAMETER. A kernel's have their names and types from the debug information.
    LIST(uint32_t) parameters;
    LIST(uint32_t) results;
    LIST(ptx_instruction) instructions;
    LIST(uint8_t) register_bits; // of each register that an instruction names: 1 for a predicate, up to 128
    LIST(ptx_local) locals;      // inlined functions' too, by frame and then by offset, each once
    uint32_t most_threads[3], required_threads[3], cluster[3]; // .maxntid, .reqntid, .reqnctapercluster, or 0s
} ptx_function;

// One of those three, with 1 for each axis that it leaves out.
static inline axes ptx_axes(const uint32_t declared[3]) {
    return (axes){MAX(declared[0], 1), MAX(declared[1], 1), MAX(declared[2], 1)};
}

typedef struct {
    arena memory;
    LIST(ptx_variable) variables; // those of functions and of their inner scopes too, each declaration apart
    LIST(ptx_function) functions;
} ptx_module;

// Reads text that need not be terminated into a zeroed module, which the caller frees even after a failure.
// `source_name` is the file whose lines instructions get, or NULL to give them those of the PTX itself. Bad
// text is a compile_error with its line and column.
bool ptx_read(ptx_module *module, const char *text, size_t length, const char *source_name, problem *fault);

void ptx_free(ptx_module *module);

#endif
