#include "ptx/wraparound.h"

typedef __int128 exact;

// PTX does not say whether a sum is signed. That shows only where it is divided, shifted or widened.
typedef struct {
    bool is_tracked; // else the register's own value is exact
    exact number;
    uint32_t left_at[2]; // the lines where it left the range of unsigned, and of signed, 32-bit numbers
    uint32_t cause;      // of a value that has been widened
} shadow;

typedef struct {
    interpreter machine;
    program_setting setting;
    shadow *shadows;
    uint32_t site, slot;
    int64_t offset;
    uint32_t pending; // the cause at the site that is about to be shown
    bool is_done;
    uint32_t line;
} replay;

static const exact largest = (exact)1 << 62; // keeps products within 128 bits

// An operand of a sum or a product. A number just below 2^32 is nearly always a negative one.
static shadow term_of(const replay *job, uint32_t reg) {
    shadow term = job->shadows[reg];
    uint32_t actual = (uint32_t)interpreter_read(&job->machine, reg, job->slot);
    if (!term.is_tracked)
        term.number = actual >= 0xC0000000 ? (int32_t)actual : (exact)actual;
    return term;
}

// An operand whose sign matters.
static shadow read_as(const replay *job, uint32_t reg, bool is_signed) {
    shadow held = job->shadows[reg];
    uint32_t actual = (uint32_t)interpreter_read(&job->machine, reg, job->slot), line = held.left_at[is_signed];
    exact number = is_signed ? (int32_t)actual : (exact)actual;
    if (!held.is_tracked || !line || held.number == number)
        return (shadow){true, number, .cause = held.cause};
    return (shadow){true, held.number, {line, line}, held.cause};
}

static bool evaluate(unsigned code, exact a, exact b, exact *result) {
    switch (code) {
    case OP_ADD:
    case OP_SUB:
        *result = code == OP_ADD ? a + b : a - b;
        return true;
    case OP_MUL:
    case OP_SHL:
        *result = a * (code == OP_MUL ? b : (exact)1 << (b & 31));
        return true;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        *result = code == OP_AND ? a & b : code == OP_OR ? a | b : a ^ b;
        return true;
    case OP_DIV_U:
    case OP_DIV_S:
        *result = b ? a / b : a;
        return true;
    case OP_SHR_U:
    case OP_SHR_S:
        *result = a >> (b & 31);
        return true;
    default:
        return false;
    }
}

static shadow settle(exact number, shadow a, shadow b, uint32_t line) {
    shadow result = {true, MAX(MIN(number, largest), -largest), .cause = a.cause ? a.cause : b.cause};
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        uint32_t earlier = a.left_at[is_signed] ? a.left_at[is_signed] : b.left_at[is_signed];
        bool fits = number == (is_signed ? (exact)(int32_t)number : (exact)(uint32_t)number);
        // Back in range it is right again, unless a quotient or a remainder was taken on the way.
        bool was_spoiled = (a.left_at[0] && a.left_at[1]) || (b.left_at[0] && b.left_at[1]);
        result.left_at[is_signed] = fits ? (was_spoiled ? earlier : 0) : earlier ? earlier : line;
    }
    return result;
}

static shadow shadow_of(const replay *job, const slice_step *step) {
    const shadow *all = job->shadows, none = {0};
    const uint32_t *in = step->in;
    unsigned code = step->code;
    if (code == NODE_COPY || code == OP_SELECT)
        return all[code == NODE_COPY                                   ? in[0]
                   : interpreter_read(&job->machine, in[0], job->slot) ? in[1]
                                                                       : in[2]];
    if (code >= OPERATION_COUNT || operation_is_comparison(code))
        return none;
    shadow plain = {.cause = all[in[0]].cause ? all[in[0]].cause : all[in[1]].cause};
    if (step->bits != 32)
        return plain;
    bool is_signed = code == OP_WIDEN_S || code == OP_DIV_S || code == OP_SHR_S;
    if (code == OP_NARROW)
        return settle((int64_t)interpreter_read(&job->machine, in[0], job->slot), plain, none, step->line);
    if (code == OP_WIDEN_S || code == OP_WIDEN_U)
        return (shadow){.cause = plain.cause ? plain.cause : read_as(job, in[0], is_signed).left_at[0]};
    bool minds_sign = is_signed || code == OP_DIV_U || code == OP_SHR_U;
    shadow a = minds_sign ? read_as(job, in[0], is_signed) : term_of(job, in[0]);
    shadow b = minds_sign ? read_as(job, in[1], is_signed) : term_of(job, in[1]);
    exact number = 0;
    return evaluate(code, a.number, b.number, &number) ? settle(number, a, b, step->line) : plain;
}

static void trace(void *context, const slice_step *step) {
    replay *job = context;
    if (step->code == NODE_SITE)
        job->pending = job->shadows[step->in[SITE_OFFSET]].cause;
    else if (step->code <= NODE_COPY || step->code == NODE_LOAD || step->code == NODE_LACKS)
        job->shadows[step->out] = shadow_of(job, step);
}

static void observe(void *context, const site_visit *seen) {
    replay *job = context;
    if (job->is_done || seen->site->access.id != job->site || !seen->may[job->slot] ||
        (int64_t)seen->offsets[job->slot] != job->offset)
        return;
    job->is_done = true;
    job->line = job->pending;
    job->machine.trace = NULL;
    job->setting.most_steps = 0; // which ends its loops
}

uint32_t wraparound_find(arena *memory, const program *code, const program_setting *setting, uint32_t site,
                         uint64_t thread, int64_t offset) {
    bool *wanted = ARENA_NEW(memory, bool, code->sites.count);
    wanted[site] = true;
    const slice *steps = slice_make(memory, code, wanted, false);
    uint64_t lanes = axes_volume(setting->launch.block);
    replay job = {{steps, &job.setting, observe, .trace = trace, .context = &job},
                  *setting,
                  ARENA_NEW(memory, shadow, steps->registers),
                  site,
                  (uint32_t)(thread % lanes),
                  .offset = offset};
    interpreter_start(&job.machine, memory);
    interpreter_run(&job.machine, thread / lanes);
    return job.line;
}
