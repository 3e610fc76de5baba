// A libFuzzer target: any PTX that can be read is refused as too large, or becomes a program that runs to its
// end.
#undef NDEBUG

#include "base/budget.h"
#include "ptx/interpreter.h"

#include <assert.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { MOST_FIELDS = 32, BUFFER_BYTES = 64 };

typedef struct {
    const ptx_module *module;
    const ptx_function *kernel;
    arena memory;
    program code;
} trial;

static void observe(void *context, const site_visit *seen) {
    const program *code = context;
    assert(!site_is_access(seen->site) || seen->site->access.buffer < code->buffers.count);
    for (uint32_t slot = 0; slot < seen->count; slot++)
        assert(seen->may[slot] <= 1 && seen->sure[slot] <= seen->may[slot]);
}

// Wide parameters point to buffers, every other one with values. The rest are small numbers.
static program_shape shape_of(trial *job, uint64_t *inputs) {
    program_shape shape = {0};
    for (uint32_t i = 0; i < job->kernel->parameters.count && shape.fields.count < MOST_FIELDS; i++) {
        uint64_t bytes = job->module->variables.items[job->kernel->parameters.items[i]].bytes;
        if (bytes != 4 && bytes != 8)
            continue;
        inputs[INPUT_ARGUMENTS + shape.fields.count] = bytes == 8 ? BUFFER_BYTES : 3 + i;
        LIST_ADD(&job->memory, shape.fields,
                 (program_field){i, 0, (uint32_t)bytes, bytes == 8 ? FIELD_BUFFER : FIELD_NUMBER,
                                 shape.buffers.count});
        if (bytes == 8)
            LIST_ADD(&job->memory, shape.buffers, (program_argument){"x", 4, false, i % 2});
    }
    return shape;
}

static void run(void *context) {
    static const uint8_t values[BUFFER_BYTES] = {1, 0, 0, 0, 7};
    trial *job = context;
    uint64_t inputs[INPUT_ARGUMENTS + MOST_FIELDS] = {2, 1, 1, 17, 2, 1, BUFFER_BYTES};
    program_shape shape = shape_of(job, inputs);
    if (!program_translate(&job->code, job->module, job->kernel, &shape, NULL, job->memory.fault))
        arena_refuse(&job->memory);
    visit_buffer *buffers = ARENA_NEW(&job->memory, visit_buffer, job->code.buffers.count);
    for (uint32_t i = 0; i < job->code.buffers.count; i++)
        buffers[i] = (visit_buffer){BUFFER_BYTES, values, BUFFER_BYTES};
    bool *sites = memset(ARENA_NEW(&job->memory, bool, job->code.sites.count), true, job->code.sites.count);
    const program_setting setting = {{.grid = {2, 1, 1}, .block = {17, 2, 1}}, inputs, buffers, 2000};
    interpreter machine = {slice_make(&job->memory, &job->code, sites, true), &setting, observe,
                           .context = &job->code};
    interpreter_start(&machine, &job->memory);
    interpreter_run(&machine, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ptx_module module = {0};
    problem fault = {0};
    host_budget.capacity = 256 << 20;
    bool is_read = ptx_read(&module, (const char *)data, size, NULL, &fault);
    LIST_EACH(function, module.functions) {
        trial job = {.module = &module, .kernel = function};
        if (is_read && function->is_kernel && function->has_body && !arena_try(&job.memory, run, &job, &fault))
            assert(fault.code == PROBLEM_TOO_MUCH_WORK || fault.code == PROBLEM_UNAVAILABLE);
        program_free(&job.code);
        arena_free(&job.memory);
    }
    ptx_free(&module);
    assert(!host_budget.used);
    return is_read ? 0 : -1;
}

typedef struct {
    size_t start, length;
} span;

static span span_at(const uint8_t *data, size_t size, size_t at, const char *ends) {
    size_t end = at;
    while (at > 0 && !strchr(ends, data[at - 1]))
        at--;
    while (end < size && !strchr(ends, data[end]))
        end++;
    return (span){at, end - at};
}

// Most mutations of bytes are only syntax errors, so this puts one line, operand or word in the place of
// another.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const ends[] = {"\n", " \t\n,;[]", " \t\n,;.[]+"};
    uint64_t bits = visit_mix(~0ULL, seed);
    uint8_t copy[256];
    if (size == 0 || bits % 4 == COUNT_OF(ends))
        return LLVMFuzzerMutate(data, size, capacity);
    span from = span_at(data, size, (bits >> 8) % size, ends[bits % 4]),
         to = span_at(data, size, (bits >> 36) % size, ends[bits % 4]);
    if (from.length > sizeof copy || size - to.length + from.length > capacity)
        return size;
    memcpy(copy, data + from.start, from.length);
    memmove(data + to.start + from.length, data + to.start + to.length, size - to.start - to.length);
    memcpy(data + to.start, copy, from.length);
    return size - to.length + from.length;
}
