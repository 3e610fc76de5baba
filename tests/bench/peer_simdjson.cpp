// The fastest ordinary server that we could write for norms of 3-vectors: libmicrohttpd, simdjson's On-Demand
// parser, a CUDA kernel and Dragonbox. Once warm it allocates nothing.
#include "peer.h"
#include "peer_kernel.h"

#include <cstring>
#include <dragonbox/dragonbox_to_chars.h>
#include <simdjson.h>
#include <vector>

namespace {

struct Connection {
    std::vector<char> body, reply;
    size_t length = 0;
    simdjson::ondemand::parser parser;
    PeerBuffers buffers;
};

thread_local Connection own;

size_t parse() {
    own.buffers.reserve(own.length / strlen("[0,0,0],") + 1);
    auto document = own.parser.iterate(own.body.data(), own.length, own.body.size());
    double *next = own.buffers.values;
    for (auto row : document["vectors"].get_array()) {
        const double *end = next + 3;
        for (auto value : row.get_array()) {
            if (next == end)
                throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
            *next++ = value.get_double();
        }
        if (next != end)
            throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
    }
    return size_t(next - own.buffers.values) / 3;
}

size_t write(size_t count) {
    own.reply.resize(std::max(own.reply.size(), 64 + 25 * count));
    char *out = own.reply.data() + sprintf(own.reply.data(), R"({"count":%zu,"norms":[)", count);
    for (size_t row = 0; row < count; row++) {
        out = jkj::dragonbox::to_chars_n(own.buffers.norms[row], out);
        *out++ = ',';
    }
    return size_t(stpcpy(out - (count > 0), "]}") - own.reply.data());
}

MHD_Result handle(void *, MHD_Connection *connection, const char *, const char *, const char *,
                  const char *data, size_t *length, void **state) {
    if (!*state) {
        *state = &own;
        own.length = 0;
        return MHD_YES;
    }
    if (*length > 0) {
        if (own.body.size() < own.length + *length + simdjson::SIMDJSON_PADDING)
            own.body.resize(2 * (own.length + *length) + simdjson::SIMDJSON_PADDING);
        memcpy(own.body.data() + own.length, data, *length);
        own.length += *length;
        *length = 0;
        return MHD_YES;
    }
    try {
        size_t count = parse();
        if (!own.buffers.compute(count))
            return peer_reply(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, nullptr, 0);
        size_t bytes = write(count);
        return peer_reply(connection, MHD_HTTP_OK, own.reply.data(), bytes);
    } catch (const simdjson::simdjson_error &) {
        return peer_reply(connection, MHD_HTTP_BAD_REQUEST, nullptr, 0);
    }
}

} // namespace

int main() {
    return peer_serve(handle);
}
