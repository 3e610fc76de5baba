// A list of results that either backend can compute and write, any part at a time.
#ifndef GRIDLENS_CORE_TEXT_JOB_H
#define GRIDLENS_CORE_TEXT_JOB_H

#include "core/listed_text.h"
#include "core/norm.h"
#include "core/norm_text.h"
#include "core/stored_text.h"

typedef enum { JOB_TABLE, JOB_LOCATE, JOB_NORM, JOB_STORED, JOB_LISTED } job_kind;

typedef struct {
    job_kind kind;
    text_format format;
    union {
        table_job table;
        locate_job locate;
        norm_job norm;
        stored_job stored;
        listed_job listed;
    };
} text_job;

// Some results of a job, and where their text goes.
typedef struct {
    uint64_t first;
    uint32_t count;
    char *out; // room for count * text_job_longest + DECIMAL_WRITE_AHEAD bytes
    size_t length;
    double compute_ms; // the part of the time that was not spent on text alone
} text_piece;

// The most bytes that one result takes, with its separator.
CORE uint32_t text_job_longest(const text_job *job) {
    if (job->kind == JOB_TABLE)
        return table_longest_row(&job->table, job->format);
    if (job->kind == JOB_LOCATE)
        return locate_longest_result(&job->locate, job->format);
    if (job->kind == JOB_STORED)
        return stored_longest(&job->stored, job->format);
    if (job->kind == JOB_LISTED)
        return listed_longest(&job->listed, job->format);
    return norm_longest_text(job->norm.kind.single, job->format);
}

// Whether each result takes just that many.
CORE bool text_job_is_even(const text_job *job) {
    return job->format == TEXT_BINARY && !(job->kind == JOB_LISTED && job->listed.owners) &&
           !(job->kind == JOB_LOCATE && locate_has_several_owners(&job->locate));
}

#endif
