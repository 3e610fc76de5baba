// What gridlensd and gridlens-compiler say to each other. For each compile the daemon passes a new socket over
// the control socket, writes one request to it and reads one reply. Closing it ends the compile.
#ifndef GRIDLENS_COMPILER_PROTOCOL_H
#define GRIDLENS_COMPILER_PROTOCOL_H

#include <stdint.h>

#define PROTOCOL_PROGRAM "gridlens-compiler"

enum {
    PROTOCOL_CONTROL = 3, // the control socket's descriptor in gridlens-compiler
    PROTOCOL_MOST_COMPILES = 1024,
    PROTOCOL_MOST_LOG = 4 << 20,
    PROTOCOL_MOST_SYMBOL = 64 << 10,
    PROTOCOL_MOST_OUTPUT = 64 << 20
};

// A report is optimised PTX, with what the assembler says of it in the log.
typedef enum { COMPILE_PLAIN, COMPILE_OPTIMISED, COMPILE_CUBIN, COMPILE_REPORT } compile_mode;

// The kernel's name, which may be empty, and the text follow.
typedef struct {
    uint32_t mode;
    char target[20]; // such as sm_90a, or empty for PTX alone
    uint64_t seconds, memory_bytes;
    uint64_t name_bytes, text_bytes;
} compile_request;

typedef enum {
    COMPILE_DONE,
    COMPILE_REJECTED, // the log says why
    COMPILE_PAST_TIME,
    COMPILE_PAST_MEMORY,
    COMPILE_PAST_OUTPUT,
    COMPILE_CRASHED,
    COMPILE_UNCONFINED,
    COMPILE_BROKEN, // NVRTC cannot compile anything
    COMPILE_BUSY    // there is no process for it
} compile_status;

// The log, the symbol and the output follow.
typedef struct {
    uint32_t status;
    uint32_t has_toolkit; // its headers were found
    uint64_t log_bytes, symbol_bytes, output_bytes;
} compile_reply;

// Room for the one descriptor of a message on the control socket.
#define PROTOCOL_RIGHTS                                                                                        \
    union {                                                                                                    \
        struct cmsghdr header;                                                                                 \
        char bytes[CMSG_SPACE(sizeof(int))];                                                                   \
    }

#endif
