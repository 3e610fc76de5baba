#include "ptx/compiler.h"

#include "ptx/source/choice.h"
#include "ptx/source/errors.h"
#include "ptx/source/log.h"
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

// The PTX knows what macros and conditions leave, but not the templates that nothing instantiates.
static bool find_only_kernel(const code_unit *unit, compile_job *plain, problem *fault) {
    const char *ptx = plain->output.data;
    log_span entry, second;
    if (!compiler_log_next_entry(&ptx, &entry) || compiler_log_next_entry(&ptx, &second))
        return compiler_ask_for_kernel(unit, plain->output.data, fault);
    buffer list = {0};
    size_t names = code_outline_list_kernels(&unit->outline, &unit->body, &list);
    buffer_add(&plain->symbol, entry.start, (size_t)entry.length);
    bool ok = !list.failed && !plain->symbol.failed;
    bool is_clear = ok && (names <= 1 || !strchr(list.data, '<'));
    buffer_free(&list);
    return ok ? is_clear || compiler_ask_for_kernel(unit, plain->output.data, fault) : problem_no_memory(fault);
}

static bool check_defined(const compile_job *plain, problem *fault) {
    const char *ptx = plain->output.data;
    for (log_span entry; compiler_log_next_entry(&ptx, &entry);)
        if (log_span_is(entry, plain->symbol.data))
            return true;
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
    compile_job jobs[] = {{.mode = COMPILE_PLAIN, .name = unit.name.data, .text = unit.text.data},
                          {.mode = COMPILE_OPTIMISED, .name = unit.name.data, .text = unit.text.data}};
    ok = ok && run(&unit, jobs, COUNT_OF(jobs), fault) &&
         (unit.name.length ? check_defined(&jobs[0], fault) : find_only_kernel(&unit, &jobs[0], fault));
    if (unit.name.length && jobs[0].crashed)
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
        .mode = COMPILE_OPTIMISED, .target = target, .name = unit->name.data, .text = unit->text.data};
    run(unit, &quiet, 1, fault);
    compile_job_free(&quiet);
}

bool compiler_inspect(const char *source, const char *kernel, const char *target, assembled_code *result,
                      problem *fault) {
    code_unit unit = {0};
    bool ok = code_unit_of_kernel(&unit, source, kernel, fault);
    compile_job job = {
        .mode = COMPILE_REPORT, .target = target, .name = unit.name.data, .text = unit.text.data};
    ok = ok && run(&unit, &job, 1, fault) &&
         (unit.name.length ? check_defined(&job, fault)
                           : compiler_log_next_entry(&(const char *){job.output.data}, &(log_span){0}) ||
                                 compiler_ask_for_kernel(&unit, job.output.data, fault)) &&
         (job.log.length < PROTOCOL_MOST_LOG ||
          problem_at(fault, PROBLEM_TOO_MUCH_WORK, "/source",
                     "The compiler's report is longer than %d MiB. Send fewer kernels.",
                     PROTOCOL_MOST_LOG >> 20));
    if (unit.name.length && job.crashed)
        explain_crash(&unit, fault);
    if (job.rejected && strstr(job.log.data, "ptxas info"))
        explain_assembly(&unit, target, fault);
    take(&result->ptx, &job.output);
    take(&result->log, &job.log);
    take(&result->symbol, &job.symbol);
    compile_job_free(&job);
    code_unit_free(&unit);
    return ok;
}

void assembled_code_free(assembled_code *result) {
    buffer_free(&result->ptx);
    buffer_free(&result->log);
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
