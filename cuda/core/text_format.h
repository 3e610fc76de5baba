// The ways to write a list of results.
#ifndef GRIDLENS_CORE_TEXT_FORMAT_H
#define GRIDLENS_CORE_TEXT_FORMAT_H

typedef enum {
    TEXT_JSON,   // each result followed by a comma
    TEXT_CSV,    // each result a line
    TEXT_BINARY, // little-endian, as in a .npy file
} text_format;

#endif
