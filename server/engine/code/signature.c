// The order of a block's visits matters only where its warps meet, since epochs say where the barriers fall. So
// a signature is a sum over visits, and a visit is its first offset and epoch with the others' distances from
// those, which a leap does not change.
#include "engine/code/signature.h"

// Accesses that are the same in every block are not signed. Only its round tells which of them come before a
// meeting or a halt in a loop.
static uint64_t moment_of(const interpreter *machine, const program_site *site) {
    const program *code = machine->steps->code;
    uint64_t moment = visit_mix(0, site->access.id + 1);
    for (uint32_t loop = site_is_access(site) ? 0 : site_node(code, site)->loop; loop;
         loop = code->loops.items[loop].parent) {
        const program_node *repeat = &code->nodes.items[code->loops.items[loop].repeat];
        moment = visit_mix(moment, machine->round_of[repeat->value]);
    }
    return moment;
}

CORE void sign_block(signature *block, const site_visit *seen, uint64_t moment, uint64_t first, uint64_t end) {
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
    shape = visit_mix(visit_mix(shape, moment), block->meetings);
    for (uint64_t round = 0; round < seen->rounds; round++)
        sum += visit_mix(visit_mix(shape, epochs + round * (uint64_t)seen->epoch_stride),
                         offset + round * (uint64_t)seen->stride);
    block->sum += sum;
}

CORE_CLONED_WIDE void signature_add(signature *blocks, const site_visit *seen, const interpreter *machine) {
    const uint64_t moment = moment_of(machine, seen->site), lanes = machine->block_lanes;
    for (uint64_t first = 0; first < seen->count; first += lanes)
        sign_block(blocks++, seen, moment, first, first + lanes);
}
