// The simdjson peer's norms of 3-vectors, on the GPU if there is one.
#ifndef GRIDLENS_BENCH_PEER_KERNEL_H
#define GRIDLENS_BENCH_PEER_KERNEL_H

#include <cstddef>

// One connection's buffers. They are pinned, and are kept from one request to the next.
struct PeerBuffers {
    double *values = nullptr, *norms = nullptr, *device_values = nullptr, *device_norms = nullptr;
    size_t rows = 0;
    ~PeerBuffers();
    void reserve(size_t wanted_rows);
    bool compute(size_t count);
};

#endif
