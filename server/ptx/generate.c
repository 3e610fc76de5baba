#include "ptx/generate.h"

#include "kernels/generated.h"

#include <inttypes.h>

#define OPERATION_NAME(id, result) #id,
static const char *const operation_names[] = {OPERATIONS(OPERATION_NAME)};

// Registers are r0 and on, inputs i0, buffers b0, sites s0, and the round at each depth of loops n0.
typedef struct {
    const kernel_design *design;
    buffer head, body; // what a GPU thread declares once, and what it does for each thread that it plays
    bool *has_input, *has_buffer;
    uint32_t depth;
} writer;

static void write_input(writer *out, const slice_step *step) {
    if (!out->has_input[step->value])
        buffer_print(&out->head, "const uint64_t i%" PRIu64 " = job.inputs[%" PRIu64 "];\n", step->value,
                     step->value);
    out->has_input[step->value] = true;
    buffer_print(&out->body, "r%u = i%" PRIu64 " & %#" PRIx64 "ULL;\n", step->out, step->value,
                 bits_mask(step->bits));
}

// A site that is not an access borrows the first buffer.
static void write_visit(writer *out, uint64_t id, const char *operands) {
    const program_site *site = &out->design->steps->code->sites.items[id];
    const visit_site facts =
        site_is_access(site) ? site->access : (visit_site){(uint32_t)id, 0, site->access.kind, 0};
    if (!out->has_buffer[facts.buffer])
        buffer_print(&out->head, "Buffer b%u(job, notes, %u);\n", facts.buffer, facts.buffer);
    out->has_buffer[facts.buffer] = true;
    buffer_print(&out->head, "Site<visit_site{%u, %u, %u, %u}, %u> s%u{b%u};\n", facts.id, facts.buffer,
                 facts.kind, facts.width, out->design->roles[id], facts.id, facts.buffer);
    buffer_print(&out->body, "seen = self.visit(%s, n%u);\ns%u.see(self, seen);\n%s", operands, out->depth,
                 facts.id, site_stops_thread(site) ? "self.is_running &= !seen.sure;\n" : "");
}

static void write_local(writer *out, const slice_step *step) {
    if (step->code != NODE_STORE)
        buffer_print(&out->body, "r%u = ", step->out);
    buffer_print(&out->body, "known_%s(local + %u, %" PRIu64 ", r%u, %u",
                 step->code == NODE_STORE  ? "store"
                 : step->code == NODE_LOAD ? "load"
                                           : "lacks",
                 (uint32_t)step->value, step->value >> 32, step->in[0], step->bits / 8U);
    if (step->code == NODE_STORE)
        buffer_print(&out->body, ", r%u, r%u", step->in[1], step->in[2]);
    buffer_add_string(&out->body, ");\n");
}

static void write_step(writer *out, arena *memory, const slice_step *step) {
    buffer *body = &out->body;
    const uint32_t *in = step->in;
    switch (step->code) {
    case NODE_CONSTANT:
        buffer_print(body, "r%u = %#" PRIx64 "ULL;\n", step->out, step->value);
        break;
    case NODE_INPUT:
        write_input(out, step);
        break;
    case NODE_THREAD:
    case NODE_BLOCK:
        if (step->value < 3)
            buffer_print(body, "r%u = self.at[%" PRIu64 "];\n", step->out,
                         step->value + (step->code == NODE_BLOCK ? 3 : 0));
        else
            buffer_print(body, "r%u = self.slot();\n", step->out);
        break;
    case NODE_GIVEN:
        buffer_print(body, "r%u = self.given(%" PRIu64 ", r%u, %u);\n", step->out, step->value, in[0],
                     step->bits / 8U);
        break;
    case NODE_SHUFFLE:
        buffer_print(body, "r%u = self.shuffle(r%u, r%u);\n", step->out, in[0], in[1]);
        break;
    case NODE_BALLOT:
        buffer_print(body, "r%u = self.ballot(r%u);\n", step->out, in[0]);
        break;
    case NODE_COPY:
        buffer_print(body, "r%u = r%u;\n", step->out, in[0]);
        break;
    case NODE_LOOP:
        buffer_print(body, "#pragma unroll 1\nfor (uint64_t n%u = visit_mix(n%u, 1);; n%u++) {\n",
                     out->depth + 1, out->depth, out->depth + 1);
        out->depth++;
        break;
    case NODE_REPEAT:
        buffer_print(body, "if (!self.goes_round(r%u, %u)) break;\n", in[0],
                     out->design->steps->code->sites.items[step->value].steps);
        write_visit(out, step->value, "0, self.has_stalled(), self.has_stalled(), 0");
        buffer_add_string(body, "}\n");
        out->depth--;
        break;
    case NODE_LOAD:
    case NODE_LACKS:
    case NODE_STORE:
        write_local(out, step);
        break;
    case NODE_SITE:
        write_visit(out, step->value,
                    arena_print(memory, "r%u, r%u, r%u, r%u", in[SITE_OFFSET], in[SITE_MAY], in[SITE_SURE],
                                in[SITE_EPOCHS]));
        break;
    default:
        buffer_print(body, "r%u = do_%s<%u>(r%u, r%u, r%u);\n", step->out, operation_names[step->code],
                     step->bits, in[0], in[1], in[2]);
    }
}

static void write_opening(writer *out) {
    const kernel_design *design = out->design;
    const uint8_t *order = design->order;
    if (design->is_walk)
        buffer_print(&out->head, "#define WALK_ORDER %u, %u, %u, %u, %u, %u\n", order[0], order[1], order[2],
                     order[3], order[4], order[5]);
    buffer_print(&out->head,
                 "#include \"sweep/%s.cuh\"\n#include \"sweep/%s.cuh\"\n"
                 "extern \"C\" __global__ void __launch_bounds__(SWEEP_THREADS) " GENERATED_SYMBOL
                 "(const __grid_constant__ sweep_job job) {\nNotes notes(job.gauges);\n",
                 design->is_walk ? "walk" : "lockstep", design->observer);
    buffer_add_string(&out->body, "drive<Choice>(job, [&](Player &self) {\nVisit seen;\nuint64_t n0 = 0");
    for (uint32_t i = 0; i < design->steps->registers; i++)
        buffer_print(&out->body, ", r%u = 0", i);
    buffer_add_string(&out->body, ";\n");
    if (design->steps->local_bytes)
        buffer_print(&out->body,
                     "known_byte *local = job.local + own_number() * %u;\nknown_forget(local, %u);\n",
                     design->steps->local_bytes, design->steps->local_bytes);
}

typedef struct {
    writer out;
    arena *memory;
    const char *text;
} generation;

static void write_kernel(void *context) {
    generation *job = context;
    writer *out = &job->out;
    const slice *steps = out->design->steps;
    uint64_t inputs = 0;
    LIST_EACH(step, steps->steps)
    inputs = MAX(inputs, step->code == NODE_INPUT ? step->value + 1 : 0);
    out->has_input = ARENA_NEW(job->memory, bool, inputs);
    out->has_buffer = ARENA_NEW(job->memory, bool, steps->code->buffers.count + 1);
    write_opening(out);
    LIST_EACH(step, steps->steps)
    write_step(out, job->memory, step);
    if (out->head.failed || out->body.failed) {
        problem_no_memory(job->memory->fault);
        arena_refuse(job->memory);
    }
    job->text = arena_print(job->memory, "%s%sfinish(self);\n});\n}\n", out->head.data, out->body.data);
}

const char *generate_kernel(arena *memory, const kernel_design *design) {
    generation job = {{.design = design}, .memory = memory};
    bool ok = arena_try(memory, write_kernel, &job, memory->fault);
    buffer_free(&job.out.head);
    buffer_free(&job.out.body);
    if (!ok)
        arena_refuse(memory);
    return job.text;
}
