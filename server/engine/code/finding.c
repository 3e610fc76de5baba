#include "engine/code/finding.h"

#include <ctype.h>
#include <inttypes.h>

#define FINDING_KIND_NAME(id, name) name,
const char *const finding_kind_names[] = {FINDING_KINDS(FINDING_KIND_NAME)};

typedef struct {
    subject *about;
    const finding *found;
} writer;

#define SAY(...) arena_print(&w->about->memory, __VA_ARGS__)

finding finding_of_hazard(const program_site *site, visit_fault fault, bool is_sure) {
    unsigned kind = site->access.kind;
    finding found = {kind == SITE_DIVISION    ? FINDING_DIVISION
                     : kind == SITE_ASSERTION ? FINDING_ASSERTION
                     : kind == SITE_SUBSCRIPT ? FINDING_OUT_OF_BOUNDS
                                              : FINDING_UNKNOWN,
                     .count = fault.count, .sites = {site}, .threads = {fault.thread}, .thread_count = 1};
    found.is_certain = is_sure && found.kind != FINDING_UNKNOWN;
    return found;
}

static const char *thread_name(const writer *w, unsigned which) {
    launch_thread who = layout_thread_at(&w->about->launch, w->found->threads[which]);
    return SAY("thread (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ") of block (%" PRIu64 ", %" PRIu64 ", %" PRIu64
               ")",
               who.thread.x, who.thread.y, who.thread.z, who.block.x, who.block.y, who.block.z);
}

// Rather than the index of a scheme or a formula, which is its first buffer.
static bool is_of_array(const writer *w) {
    const program_buffer *memory = w->found->memory;
    return w->about->kind == SUBJECT_KERNEL || (memory && memory != w->about->code->buffers.items);
}

static const char *place(const writer *w) {
    const finding *found = w->found;
    if (!is_of_array(w))
        return SAY("index %" PRId64, found->index);
    return found->memory->counts_bytes ? SAY("byte %" PRId64 " of %s", found->index, found->buffer_name)
                                       : SAY("%s[%" PRId64 "]", found->buffer_name, found->index);
}

static const char *on_line(const writer *w, uint32_t line) {
    return line ? SAY(" on line %" PRIu32, line) : "";
}

static const char *plural(const writer *w, uint64_t count, const char *one, const char *many) {
    return SAY("%" PRIu64 " %s", count, count == 1 ? one : many);
}

static const char *units(const writer *w, uint64_t count) {
    return w->found->memory->counts_bytes ? plural(w, count, "byte", "bytes")
                                          : plural(w, count, "element", "elements");
}

// Such as "thread (0, 0, 0) of block (1, 0, 0) reads x[3] on line 4".
static const char *deed(const writer *w, unsigned which, const char *what) {
    static const char *const verbs[] = {"read", "write", "update"};
    const program_site *site = w->found->sites[which];
    const char *verb = !is_of_array(w) ? "get" : verbs[site->access.kind];
    bool is_sure = w->found->is_certain || site->is_sure;
    return SAY("%s %s%s%s %s%s", thread_name(w, which), is_sure ? "" : "may ", verb, is_sure ? "s" : "", what,
               is_of_array(w) ? on_line(w, site->line) : "");
}

static const char *source_of(const writer *w, program_reason reason) {
    const char *name = reason.name ? reason.name : "a variable", *where = on_line(w, reason.line);
    LIST_EACH(memory, w->about->code->buffers)
    if (reason.kind == REASON_NOT_GIVEN && memory->name == name && buffer_is_written(memory))
        reason.kind = REASON_MEMORY;
    switch (reason.kind) {
    case REASON_NOT_GIVEN:
        return SAY("a value read from %s%s. Give that buffer's \"values\" to follow it", name, where);
    case REASON_MEMORY:
        return SAY("a value read from %s%s, which threads or the host can change", name, where);
    case REASON_OUTSIDE:
        return SAY("a value read from outside %s%s", name, where);
    case REASON_ATOMIC:
        return SAY("the result of an atomic%s, which varies from run to run", where);
    case REASON_OPERATION:
        return SAY("%s%s, which is not modelled", name, where);
    case REASON_POINTER:
        return "a pointer that leads into no known buffer";
    default:
        return SAY("%s that may not have been set%s", reason.name ? SAY("a part of %s", name) : name, where);
    }
}

static const char *out_of_bounds(const writer *w) {
    const finding *found = w->found;
    const char *line = on_line(w, found->sites[0]->line);
    if (!found->has_index)
        return SAY("a constant offset%s %s outside %s, which has %s. Check it against the size; subscripts "
                   "start at 0.",
                   line, found->is_certain ? "is" : "seems to be", found->buffer_name, units(w, found->length));
    if (is_of_array(w) && found->index < -(1LL << 43) / (int64_t)found->memory->element_bytes)
        return SAY("%s. Check that it is set for every thread.", deed(w, 0, "through a null or wild pointer"));
    if (found->memory->is_null)
        return SAY("%s, but that argument is null. Pass a buffer.",
                   deed(w, 0, SAY("through %s", found->buffer_name)));
    const char *cure = found->index < 0            ? "Guard against an index below 0."
                       : found->memory->is_dynamic ? "Raise \"shared_bytes\", or correct the index."
                                                   : "Guard the index, or correct it or the size.";
    if (!is_of_array(w))
        return SAY("%s, but the size is %" PRIu64 ". %s outside. %s", deed(w, 0, place(w)), found->length,
                   plural(w, found->count, "thread falls", "threads fall"), cure);
    return SAY("%s, but %s has %s. %s outside it there. %s", deed(w, 0, place(w)), found->buffer_name,
               units(w, found->length), plural(w, found->count, "access falls", "accesses fall"), cure);
}

static const char *cure_for_conflict(const finding *found) {
    bool has_atomic =
        found->sites[0]->access.kind == ACCESS_ATOMIC || found->sites[1]->access.kind == ACCESS_ATOMIC;
    if (found->kind == FINDING_COLLISION && !has_atomic)
        return found->sites[0] == found->sites[1] || found->crosses_blocks
                   ? "Give each thread an element of its own, or use an atomic."
                   : "Put a __syncthreads() between them, or let one thread write it.";
    if (found->crosses_blocks)
        return has_atomic
                   ? "Blocks cannot wait for each other, so make the plain access before or after the launch."
                   : "__syncthreads() does not order different blocks: write to a second buffer, or use an "
                     "atomic.";
    return "Put a __syncthreads() between them.";
}

static const char *conflict(const writer *w) {
    const finding *found = w->found;

    if (!is_of_array(w))
        return SAY("%s and %s both get %s. In all, %s an index that another has. Check that each axis is used, "
                   "and multiplied by the size of the ones before it.",
                   thread_name(w, 0), thread_name(w, 1), place(w),
                   plural(w, found->count, "thread gets", "threads get"));
    const char *cure = cure_for_conflict(found);
    return SAY("%s and %s, with nothing %sto order them. %s", deed(w, 0, place(w)), deed(w, 1, "it"),
               found->is_certain ? "" : "certain ", cure);
}

static const char *gap(const writer *w) {
    const finding *found = w->found;
    const char *rest = found->count > 1 ? SAY(", the first of %" PRIu64, found->count) : "";
    if (!found->is_certain)
        return SAY("it could not be decided whether any thread %s %s%s.", is_of_array(w) ? "writes" : "gets",
                   place(w), rest);
    return SAY("no thread %s %s%s. %s", is_of_array(w) ? "writes" : "gets", place(w), rest,
               found->is_allowed ? "That is fine if it is padding, or is meant to stay as it was."
                                 : "Check that the launch covers the data, and that the index uses each axis.");
}

static const char *unknown(const writer *w) {
    const finding *found = w->found;
    const program_site *site = found->sites[0];
    if (!site)
        return "the code has too many constant subscripts outside their arrays to follow them all.";
    const char *line = on_line(w, site->line);
    if (site->access.kind == SITE_STALL)
        return SAY(
            "%s was still in the loop%s after %" PRIu64
            " steps (--%s). Check that the loop ends. Later blocks, conflicts and gaps were not checked.",
            thread_name(w, 0), line, limit_of(LIMIT_STEPS), limits[LIMIT_STEPS].flag);
    if (site_is_access(site))
        return SAY("whether %s returns early depends on %s.", thread_name(w, 0), source_of(w, site->reason));
    if (site->access.kind == SITE_BARRIER)
        return SAY("%s skips the barrier%s, which others in its block wait at. That is undefined, and can "
                   "hang. Move the barrier to where every thread reaches it.",
                   thread_name(w, 0), line);
    if (site->access.kind == SITE_UNMODELLED)
        return SAY("the code uses %s%s, which is not modelled. What that touches is left out.",
                   site->reason.name, line);
    const char *what = !is_of_array(w) ? "the index"
                                       : SAY("the address of a %s%s%s%s",
                                             site->access.kind == SITE_LOST_READ ? "read" : "write",
                                             !found->memory                        ? ""
                                             : site->access.kind == SITE_LOST_READ ? " of "
                                                                                   : " to ",
                                             found->memory ? found->buffer_name : "", line);
    return SAY("%s depends on %s.", what, source_of(w, site->reason));
}

static const char *opening(const writer *w) {
    const finding *found = w->found;
    switch (found->kind) {
    case FINDING_OUT_OF_BOUNDS:
        return out_of_bounds(w);
    case FINDING_MISALIGNED:
        return SAY("%s, but such an access must start at a multiple of its size. Use a narrower type, or align "
                   "the start and each row.",
                   deed(w, 0, SAY("%u bytes at once from %s", 1U << found->sites[0]->access.width, place(w))));
    case FINDING_DIVISION:
        return SAY("%s %s by zero%s. Guard the divisor.", thread_name(w, 0),
                   found->is_certain ? "divides" : "may divide", on_line(w, found->sites[0]->line));
    case FINDING_ASSERTION:
        return SAY("%s fails an assertion or traps%s.", thread_name(w, 0), on_line(w, found->sites[0]->line));
    case FINDING_COLLISION:
    case FINDING_RACE:
        return conflict(w);
    case FINDING_GAP:
        return gap(w);
    default:
        return unknown(w);
    }
}

static const char *doubt(const writer *w) {
    const finding *found = w->found;
    if (found->is_certain || found->kind >= FINDING_GAP)
        return "";
    for (unsigned i = 0; i < found->thread_count; i++)
        if (found->sites[i]->reason.kind)
            return SAY(" Whether it happens depends on %s.", source_of(w, found->sites[i]->reason));
    return found->thread_count < 2 ? ""
                                   : " Order may come from what is not modelled: volatile accesses, a fence "
                                     "with an atomic, or a barrier that only some threads may reach.";
}

void finding_explain(subject *about, finding *found) {
    const writer *w = &(writer){about, found};
    const char *cause =
        found->wraparound_line
            ? SAY(" A 32-bit value wraps around%s: cast to a signed 64-bit type before that operation.",
                  on_line(w, found->wraparound_line))
            : "";
    char *message = SAY("%s%s%s", opening(w), doubt(w), cause);
    *message = (char)toupper(*message);
    found->message = message;
}

void finding_refuse(subject *about, finding *found) {
    problem *fault = about->memory.fault;
    finding_explain(about, found);
    if (found->sites[0]->access.kind != SITE_STALL) {
        problem_set(fault, PROBLEM_INVALID_REQUEST, "Not every index can be told. %s", found->message);
    } else {
        problem_set(fault, PROBLEM_TOO_MUCH_WORK,
                    "A thread does not leave the loop on line %u. Check that it ends.", found->sites[0]->line);
        limit_explain(fault, LIMIT_STEPS);
    }
    arena_refuse(&about->memory);
}
