#include "engine/code/inspect.h"

#include "engine/code/kernels.h"

#include <string.h>

#define IN_REGISTER "special_register"
#define IN_BANK "constant_bank"

enum { FIRST_WITH_LATE_SIZES = 100 }; // from here on, blockDim and gridDim lie further into the bank

// By the start of the name. These are as the disassembly shows them on each architecture.
static const struct {
    const char *start, *variable, *home;
    int offsets[2]; // of x in the bank, before that architecture and from it on
} specials[] = {
    {"%tid", "threadIdx", IN_REGISTER, {0}},
    {"%ctaid", "blockIdx", IN_REGISTER, {0}},
    {"%ntid", "blockDim", IN_BANK, {0x0, 0x360}},
    {"%nctaid", "gridDim", IN_BANK, {0xc, 0x370}},
    {"%laneid", .home = IN_REGISTER},
    {"%lanemask", .home = IN_REGISTER},
    {"%warpid", .home = IN_REGISTER},
    {"%smid", .home = IN_REGISTER},
    {"%clock", .home = IN_REGISTER},
    {"%globaltimer", .home = IN_REGISTER},
    {"%cluster_ctarank", .home = IN_REGISTER},
    {"%gridid", .home = IN_BANK},
    {"%nsmid", .home = IN_BANK},
    {"%envreg", .home = IN_BANK},
    {"%dynamic_smem_size", .home = IN_BANK},
    {"%nclusterid", .home = IN_BANK},
    {"%cluster_ncta", .home = IN_BANK},
    {"%clusterid", .home = "computed"},
    {"%cluster_ctaid", .home = "computed"},
};

typedef struct {
    inspection *result;
    const architecture *chip;
    inspected_kernel kernel;
    LIST(uint32_t) functions; // the kernel, and those that it can call
    uint32_t *last_caller;    // of each function: a kernel's number plus one
} inspector;

static special_use describe_special(const inspector *job, const char *name) {
    arena *memory = &job->result->memory;
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        size_t length = strlen(specials[i].start);
        if (strncmp(name, specials[i].start, length) != 0)
            continue;
        special_use use = {name, .home = specials[i].home};
        int axis = name[length] ? name[length + 1] - 'x' : 0;
        if (specials[i].variable)
            use.variable = arena_print(memory, "%s%s", specials[i].variable, name + length);
        if (specials[i].offsets[1] && axis >= 0 && axis < 3)
            use.address =
                arena_print(memory, "c[0x0][0x%x]",
                            specials[i].offsets[job->chip->number >= FIRST_WITH_LATE_SIZES] + 4 * axis);
        return use;
    }
    return (special_use){.name = name};
}

static void note_function(inspector *job, uint32_t id) {
    uint32_t caller = job->result->kernels.count + 1;
    if (job->last_caller[id] != caller)
        LIST_ADD(&job->result->memory, job->functions, id);
    job->last_caller[id] = caller;
}

static void note_operand(inspector *job, const ptx_operand *operand) {
    if (operand->kind == OPERAND_FUNCTION)
        note_function(job, operand->id);
    if (operand->kind != OPERAND_SPECIAL)
        return;
    LIST_EACH(known, job->kernel.specials)
    if (strcmp(known->name, operand->name) == 0)
        return;
    LIST_ADD(&job->result->memory, job->kernel.specials, describe_special(job, operand->name));
}

static void find_specials(inspector *job, uint32_t kernel) {
    job->functions.count = 0;
    note_function(job, kernel);
    for (uint32_t next = 0; next < job->functions.count; next++) {
        const ptx_function *function = &job->result->module.functions.items[job->functions.items[next]];
        LIST_EACH(instruction, function->instructions)
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            note_operand(job, &instruction->operands[i]);
    }
}

static uint64_t parameter_bytes_of(const ptx_module *module, const ptx_function *kernel) {
    uint64_t bytes = 0;
    LIST_EACH(id, kernel->parameters) {
        const ptx_variable *parameter = &module->variables.items[*id];
        bytes = roundup(bytes, (uint64_t)parameter->alignment) + parameter->bytes;
    }
    return bytes;
}

static uint64_t most_threads_of(const ptx_function *kernel) {
    const uint32_t *bound = kernel->required_threads[0] ? kernel->required_threads : kernel->most_threads;
    return bound[0] ? axes_volume(ptx_axes(bound)) : 0;
}

static void add_kernel(inspector *job, const kernel_reports *reports, const char *name, const char *symbol) {
    inspection *result = job->result;
    const ptx_function *function = kernels_find(&result->memory, &result->module, symbol);
    if (!function)
        arena_refuse(&result->memory);
    job->kernel = (inspected_kernel){name, symbol, compiler_report_find(&result->memory, reports, symbol),
                                     parameter_bytes_of(&result->module, function),
                                     .most_threads = most_threads_of(function)};
    find_specials(job, (uint32_t)(function - result->module.functions.items));
    LIST_ADD(&result->memory, result->kernels, job->kernel);
}

void inspect_source(inspection *result, const char *source, const char *kernel, const architecture *chip,
                    const char *target) {
    arena *memory = &result->memory;
    const assembled_code *compiled = &result->compiled;
    const ptx_module *module = &result->module;
    if (!compiler_inspect(source, kernel, target, &result->compiled, memory->fault) ||
        !ptx_read(&result->module, compiled->ptx.data, compiled->ptx.length, NULL, memory->fault))
        arena_refuse(memory);
    const kernel_reports reports = compiler_report_read(memory, compiled->log.data);
    inspector job = {result, chip, .last_caller = ARENA_NEW(memory, uint32_t, module->functions.count)};
    if (compiled->symbol.length)
        add_kernel(&job, &reports, compiled->name.data, compiled->symbol.data);
    LIST_EACH(each, compiled->kernels.all) {
        if (each->symbol)
            add_kernel(&job, &reports, each->name, each->symbol);
        else
            LIST_ADD(memory, result->templates, each->name);
    }
}

void inspection_free(inspection *result) {
    assembled_code_free(&result->compiled);
    ptx_free(&result->module);
    arena_free(&result->memory);
}
