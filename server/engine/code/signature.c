// The order of a block's visits matters only where its warps meet, since epochs say where the barriers fall. So
// a signature is a sum over visits, and a visit is its first offset and epoch with the others' distances from
// those, which a leap does not change.
#include "engine/code/signature.h"

CORE void sign_block(signature *block, const site_visit *seen, uint64_t first, uint64_t end) {
    uint64_t leader = first;
    while (leader < end && !seen->may[leader])
        leader++;
    if (leader == end)
        return;
    const uint64_t offset = seen->offsets[leader], epochs = seen->epochs[leader];
    uint64_t shape = 0, sum = 0;
    for (uint64_t i = first; i < end; i++)
        shape += (0 - seen->may[i]) &
                 visit_sign(i - first, seen->sure[i], seen->epochs[i] - epochs, seen->offsets[i] - offset);
    block->meetings += seen->site->access.kind == SITE_WARP_SYNC;
    shape = visit_mix(visit_mix(shape, seen->site->access.id), block->meetings);
    for (uint64_t round = 0; round < seen->rounds; round++)
        sum += visit_mix(visit_mix(shape, epochs + round * (uint64_t)seen->epoch_stride),
                         offset + round * (uint64_t)seen->stride);
    block->sum += sum;
}

CORE_CLONED_WIDE void signature_add(signature *blocks, const site_visit *seen, uint32_t block_lanes) {
    for (uint64_t first = 0; first < seen->count; first += block_lanes)
        sign_block(blocks++, seen, first, first + block_lanes);
}
