// Writes the frame of a JSON reply, around the lists that the engine streams into it.
#ifndef GRIDLENS_ROUTES_ENCODE_H
#define GRIDLENS_ROUTES_ENCODE_H

#include "http/request.h"

// Opens a compute reply with its backend and device. Its timings and closing brace are added when it ends. The
// job must be placed.
void encode_open(request *call);

// Each of these adds one member, after a comma.
void encode_integer(request *call, const char *name, uint64_t value);
void encode_real(request *call, const char *name, double value);    // not negative; to four decimals
void encode_member(request *call, const char *name, json_t *value); // and frees it

// Only for gridlens's own words and code, because it escapes nothing but line ends. NULL stands for a lack of
// memory.
void encode_string(request *call, const char *name, const char *value);

// Adds a member that streams `count` items of an array in the job's store, from number `first`.
void encode_stored(request *call, const char *name, stored_job array, uint64_t first, uint64_t count);

// Gives the caller a number, or a string if JavaScript would round it.
json_t *encode_number(int64_t value);

// Gives the caller a list, of a size or a position in a launch.
json_t *encode_axes(axes three);

// Adds a member up to its value, or its opening bracket.
void encode_name(request *call, const char *name, const char *opening);

// Makes a small document the whole reply, and frees it. NULL stands for a lack of memory.
bool encode_document(request *call, json_t *document);

#endif
