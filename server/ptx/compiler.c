#include "ptx/compiler.h"

#include "ptx/source/choice.h"
#include "ptx/source/errors.h"
#include "ptx/source/log.h"
#include "ptx/source/names.h"
#include "ptx/source/subscripts.h"
#include "ptx/source/variables.h"

#include <stdio.h>
#include <string.h>

static void take(buffer *to, buffer *from) {
    buffer_free(to);
    *to = *from;
    *from = (buffer){0};
}

static bool run(const code_unit *unit, compile_job *jobs, unsigned count, problem *fault) {
    if (!compile_slots_take(count, fault))
        return false;
    bool ok = compile_jobs_run(jobs, count, fault);
    compile_slots_give(count);
    if (!ok && unit && fault->code != PROBLEM_UNAVAILABLE)
        snprintf(fault->pointer, sizeof fault->pointer, "%s", code_unit_place(unit, 0, 0).pointer);
    for (unsigned i = 0; ok && i < count; i++)
        if (jobs[i].rejected)
            return compiler_explain_rejection(unit, &jobs[i], fault);
    return ok;
}

bool compiler_compile_formula(const char *code, const char *index, const compiler_parameter *parameters,
                              size_t count, compiled_code *result, problem *fault) {
    code_unit unit = {0};
    bool ok = code_unit_of_formula(&unit, code, index, parameters, count, fault);
    compile_job job = {.mode = COMPILE_PLAIN, .text = unit.text.data};
    ok = ok && run(&unit, &job, 1, fault);
    if (ok) {
        take(&result->plain, &job.output);
        compiler_subscripts_read(&unit, job.log.data, result);
        buffer_add_string(&result->symbol, UNIT_FORMULA_SYMBOL);
        ok = (!result->symbol.failed || problem_no_memory(fault)) &&
             compiler_variables_read(&unit, result, fault);
    }
    compile_job_free(&job);
    code_unit_free(&unit);
    return ok;
}

static bool find_only_kernel(const code_unit *unit, compile_job *plain, problem *fault) {
    compiler_kernels kernels = {0};
    bool ok = compiler_names_read(unit, plain->output.data, &kernels, fault) &&
              ((kernels.all.count == 1 && kernels.all.items->symbol) ||
               compiler_ask_for_kernel(unit, plain->output.data, fault));
    if (ok)
        buffer_add_string(&plain->symbol, kernels.all.items->symbol);
    arena_free(&kernels.memory);
    return ok && (!plain->symbol.failed || problem_no_memory(fault));
}

// The compiler has given the symbol, unless `kernel` is one.
static bool find_named_kernel(const code_unit *unit, compile_job *plain, problem *fault) {
    if (!unit->expression.length)
        buffer_add_string(&plain->symbol, unit->name.data);
    if (plain->symbol.failed)
        return problem_no_memory(fault);
    const char *ptx = plain->output.data;
    for (log_span entry; compiler_log_next_entry(&ptx, &entry);)
        if (log_span_is(entry, plain->symbol.data))
            return true;
    if (!unit->expression.length)
        return compiler_ask_for_kernel(unit, plain->output.data, fault);
    return problem_at(fault, PROBLEM_COMPILE_ERROR, "/source",
                      "The source declares the kernel but does not define it. Paste its body too.");
}

// NVRTC can crash on the kernel's name after an error in the source, and then leaves no log.
static void explain_crash(const code_unit *unit, problem *fault) {
    compile_job nameless = {.mode = COMPILE_PLAIN, .text = unit->text.data};
    problem found;
    if (!run(unit, &nameless, 1, &found) && nameless.rejected)
        *fault = found;
    compile_job_free(&nameless);
}

bool compiler_compile_kernel(const char *source, const char *kernel, compiled_code *result, problem *fault) {
    code_unit unit = {0};
    bool ok = code_unit_of_kernel(&unit, source, kernel, fault);
    compile_job jobs[] = {{.mode = COMPILE_PLAIN, .name = unit.expression.data, .text = unit.text.data},
                          {.mode = COMPILE_OPTIMISED, .name = unit.expression.data, .text = unit.text.data}};
    ok = ok && run(&unit, jobs, COUNT_OF(jobs), fault) &&
         (unit.name.length ? find_named_kernel(&unit, &jobs[0], fault)
                           : find_only_kernel(&unit, &jobs[0], fault));
    if (unit.expression.length && jobs[0].crashed)
        explain_crash(&unit, fault);
    if (ok) {
        take(&result->plain, &jobs[0].output);
        take(&result->optimised, &jobs[1].output);
        take(&result->symbol, &jobs[0].symbol);
        compiler_subscripts_read(&unit, jobs[0].log.data, result);
        ok = compiler_variables_read(&unit, result, fault);
    }
    compile_job_free(&jobs[0]);
    compile_job_free(&jobs[1]);
    code_unit_free(&unit);
    return ok;
}

// When NVRTC passes on the assembler's report it drops the assembler's errors, so ask again without one.
static void explain_assembly(const code_unit *unit, const char *target, problem *fault) {
    compile_job quiet = {
        .mode = COMPILE_OPTIMISED, .target = target, .name = unit->expression.data, .text = unit->text.data};
    run(unit, &quiet, 1, fault);
    compile_job_free(&quiet);
}

static bool find_all_kernels(const code_unit *unit, const char *ptx, compiler_kernels *kernels,
                             problem *fault) {
    return compiler_names_read(unit, ptx, kernels, fault) &&
           ((kernels->all.count && kernels->all.items->symbol) || compiler_ask_for_kernel(unit, ptx, fault));
}

bool compiler_inspect(const char *source, const char *kernel, const char *target, assembled_code *result,
                      problem *fault) {
    code_unit unit = {0};
    bool ok = code_unit_of_kernel(&unit, source, kernel, fault);
    compile_job job = {
        .mode = COMPILE_REPORT, .target = target, .name = unit.expression.data, .text = unit.text.data};
    ok = ok && run(&unit, &job, 1, fault) &&
         (unit.name.length ? find_named_kernel(&unit, &job, fault)
                           : find_all_kernels(&unit, job.output.data, &result->kernels, fault)) &&
         (job.log.length < PROTOCOL_MOST_LOG ||
          problem_at(fault, PROBLEM_TOO_MUCH_WORK, "/source",
                     "The compiler's report is longer than %d MiB. Send fewer kernels.",
                     PROTOCOL_MOST_LOG >> 20));
    if (unit.expression.length && job.crashed)
        explain_crash(&unit, fault);
    if (job.rejected && strstr(job.log.data, "ptxas info"))
        explain_assembly(&unit, target, fault);
    take(&result->ptx, &job.output);
    take(&result->log, &job.log);
    take(&result->name, &unit.name);
    take(&result->symbol, &job.symbol);
    compile_job_free(&job);
    code_unit_free(&unit);
    return ok;
}

void assembled_code_free(assembled_code *result) {
    buffer_free(&result->ptx);
    buffer_free(&result->log);
    arena_free(&result->kernels.memory);
    buffer_free(&result->name);
    buffer_free(&result->symbol);
}

bool compiler_assemble(const char *generated, const char *target, buffer *cubin, problem *fault) {
    compile_job job = {.mode = COMPILE_CUBIN, .target = target, .text = generated};
    bool ok = run(NULL, &job, 1, fault);
    if (ok)
        take(cubin, &job.output);
    compile_job_free(&job);
    return ok;
}

void compiled_code_free(compiled_code *result) {
    buffer_free(&result->plain);
    buffer_free(&result->optimised);
    buffer_free(&result->symbol);
    buffer_free(&result->text);
    buffer_free(&result->variables);
    *result = (compiled_code){0};
}
