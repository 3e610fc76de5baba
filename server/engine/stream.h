// A reply: fixed text with lists of results in between. The results are computed a few pieces ahead of the
// reader, so a reply of any size takes little memory and a slow reader holds no context.
#ifndef GRIDLENS_ENGINE_STREAM_H
#define GRIDLENS_ENGINE_STREAM_H

#include "base/buffer.h"
#include "base/slab.h"
#include "engine/work.h"

#include <sys/uio.h>

enum { STREAM_MOST_LISTS = LISTED_COLUMNS };

typedef struct {
    text_job job;
    uint64_t first, count;
    size_t text_before; // how much of the fixed text precedes it
} stream_list;

typedef struct stream_piece stream_piece;

// Starts zeroed but for `job`. Add to `text` and the lists in the order of the reply, then start it.
typedef struct {
    work *job;
    buffer text;
    void (*close_text)(buffer *text,
                       const work *job); // if set, adds the last of the text once all else is done
    stream_list lists[STREAM_MOST_LISTS];
    size_t list_count;
    struct iovec
        ready; // in place of lists: bytes in host memory that follow the text, and are sent as they are

    const char *whole; // after the start: all of the reply before `ready`, if it was made at once
    uint64_t length;   // after the start: the length of that or of the stream, or 0 if not known yet
    slab joined;
    pipeline line;
    size_t next_list, text_sent;
    uint64_t next_result;
    stream_piece *current;
} stream;

// The last result of a JSON list is left without its comma.
void stream_add_list(stream *reply, const text_job *job, uint64_t first, uint64_t count);

// Makes the whole reply or its first piece, on this thread. The job must be placed if there is a list.
bool stream_start(stream *reply, problem *fault);

typedef enum { STREAM_MORE, STREAM_WAIT, STREAM_END, STREAM_FAILED } stream_state;

// Copies out what is ready of a reply that is not whole. After STREAM_WAIT, wait for `line`.
stream_state stream_read(stream *reply, char *out, size_t room, size_t *length, problem *fault);

void stream_free(stream *reply);

#endif
