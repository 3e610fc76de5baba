// What a request asks about: a scheme, a formula or a kernel, as a program with its inputs. Compiled and
// translated code is kept, so another launch or other numbers cost neither again.
#ifndef GRIDLENS_ENGINE_CODE_SUBJECT_H
#define GRIDLENS_ENGINE_CODE_SUBJECT_H

#include "engine/work.h"
#include "ptx/interpreter.h"

typedef enum { EXPECT_ONE_TO_ONE, EXPECT_UNIQUE, EXPECT_IN_BOUNDS } expectation;
extern const char *const expectation_names[];

typedef struct {
    visit_buffer memory;
    bool has_expectation;
    expectation expect;
} subject_buffer;

// Starts zeroed but for `job` and `launch`. Its functions run within arena_try on its memory, and refuse
// through it.
typedef struct {
    work *job;
    layout launch;
    arena memory;
    enum { SUBJECT_SCHEME, SUBJECT_FORMULA, SUBJECT_KERNEL } kind;
    expectation expect;
    uint64_t shared_bytes;
    backend *gpu; // once one is chosen
    bool has_used_gpu;

    // Set by loading.
    const ptx_module *module;
    const ptx_function *kernel;

    // Set by the caller for a kernel: an input for each field, and what each of the shape's buffers holds.
    program_shape shape;
    LIST(uint64_t) numbers;
    LIST(subject_buffer) buffers;

    const program *code;
    const compiled_code *notes;
    struct loaded_code *loaded;
    struct translated_code *translated[2];
} subject;

// Refuses at once if the request asks for a GPU that there is not. The job's values are on the host until the
// subject is settled.
void subject_place(subject *about);

// Whether the subject has a GPU, which is chosen now if it had none.
bool subject_find_gpu(subject *about);

// Takes the job to the GPU if one was used or asked for, so that the reply is written there and says so.
bool subject_settle(subject *about, problem *fault);

// These two leave the subject translated. `size` is that of the buffer named index.
void subject_of_scheme(subject *about, uint64_t size);
void subject_of_formula(subject *about, const char *code, const char *index,
                        const compiler_parameter *parameters, const int64_t *values, size_t count,
                        uint64_t size);

// `name` is NULL if the text should have one kernel. Then bind its arguments, and translate.
void subject_load_source(subject *about, const char *source, const char *name);
void subject_load_ptx(subject *about, const char *text, const char *name);
void subject_translate(subject *about);

// The same kernel as the optimiser leaves it, or NULL if it was not compiled here.
const program *subject_optimised(subject *about);

program_setting subject_setting(subject *about, const program *code);

void subject_free(subject *about);

#endif
