#include "ptx/interpreter.h"

enum { VECTOR_LANES = 8, ROUNDS_A_BREATH = 1024 };

static uint64_t *lanes_of(const interpreter *machine, uint32_t reg) {
    return machine->registers + (size_t)reg * machine->stride;
}

static bool is_all(const interpreter *machine, uint32_t reg, uint64_t number) {
    return !interpreter_is_spread(machine, reg) && *lanes_of(machine, reg) == number;
}

CORE_CLONED_WIDE static void fill_lanes(uint64_t *lanes, uint32_t count, uint64_t number) {
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = number;
}

static const uint64_t *spread(interpreter *machine, uint32_t reg) {
    uint64_t *lanes = lanes_of(machine, reg);
    if (machine->shapes[reg] == SHAPE_SINGLE) {
        fill_lanes(lanes, machine->lanes, *lanes);
        machine->shapes[reg] = SHAPE_FILLED;
    }
    return lanes;
}

const uint64_t *interpreter_lanes(interpreter *machine, uint32_t reg, uint32_t count) {
    return count > 1 ? spread(machine, reg) : lanes_of(machine, reg);
}

static void set_single(interpreter *machine, uint32_t reg, uint64_t number) {
    if (machine->shapes[reg] != SHAPE_FILLED || *lanes_of(machine, reg) != number)
        machine->shapes[reg] = SHAPE_SINGLE;
    *lanes_of(machine, reg) = number;
}

void interpreter_add(interpreter *machine, uint32_t reg, uint64_t amount) {
    uint64_t *lanes = lanes_of(machine, reg);
    if (!interpreter_is_spread(machine, reg))
        set_single(machine, reg, *lanes + amount);
    for (uint32_t i = 0, count = amount && interpreter_is_spread(machine, reg) ? machine->lanes : 0; i < count;
         i++)
        lanes[i] += amount;
}

static uint64_t *open_result(interpreter *machine, const slice_step *step) {
    machine->shapes[step->out] = SHAPE_SPREAD;
    return lanes_of(machine, step->out);
}

static void copy_register(interpreter *machine, uint32_t to, uint32_t from) {
    if (!interpreter_is_spread(machine, from)) {
        set_single(machine, to, *lanes_of(machine, from));
    } else if (to != from) {
        memcpy(lanes_of(machine, to), lanes_of(machine, from), machine->lanes * sizeof(uint64_t));
        machine->shapes[to] = SHAPE_SPREAD;
    }
}

// Gives the sum of the results of a comparison.
CORE uint64_t apply_to_lanes(unsigned code, unsigned bits, uint64_t *restrict out, const uint64_t *restrict a,
                             const uint64_t *restrict b, const uint64_t *restrict c, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = operation_apply(code, bits, a[i], b[i], c[i]);
        sum += operation_is_comparison(code) ? out[i] : 0;
    }
    return sum;
}

CORE_CLONED_WIDE static uint64_t apply_step(unsigned code, unsigned bits, uint64_t *restrict out,
                                            const uint64_t *restrict a, const uint64_t *restrict b,
                                            const uint64_t *restrict c, size_t count) {
#define LANES_CASE(id, result)                                                                                 \
    case OP_##id:                                                                                              \
        return bits == 32   ? apply_to_lanes(OP_##id, 32, out, a, b, c, count)                                 \
               : bits == 64 ? apply_to_lanes(OP_##id, 64, out, a, b, c, count)                                 \
                            : apply_to_lanes(OP_##id, bits, out, a, b, c, count);
    switch (code) {
        OPERATIONS(LANES_CASE)
    default:
        return 0;
    }
}

// Where one operand that all threads share picks the result, gives its register.
static const uint32_t *picked_operand(const interpreter *machine, const slice_step *step) {
    const uint32_t *in = step->in;
    if (step->code == OP_SELECT && !interpreter_is_spread(machine, in[0]))
        return *lanes_of(machine, in[0]) ? &in[1] : &in[2];
    for (int i = 0; i < 2 && step->bits == 1 && (step->code == OP_AND || step->code == OP_OR); i++)
        if (is_all(machine, in[i], step->code == OP_OR))
            return &in[i];
    return NULL;
}

static void run_operation(interpreter *machine, const slice_step *step) {
    const uint32_t *in = step->in;
    if (!interpreter_is_spread(machine, in[0]) && !interpreter_is_spread(machine, in[1]) &&
        !interpreter_is_spread(machine, in[2])) {
        set_single(machine, step->out,
                   operation_apply(step->code, step->bits, *lanes_of(machine, in[0]), *lanes_of(machine, in[1]),
                                   *lanes_of(machine, in[2])));
        return;
    }
    const uint32_t *picked = picked_operand(machine, step);
    if (picked) {
        copy_register(machine, step->out, *picked);
        return;
    }
    uint64_t holds = apply_step(step->code, step->bits, open_result(machine, step), spread(machine, in[0]),
                                spread(machine, in[1]), spread(machine, in[2]), machine->lanes);
    if (operation_is_comparison(step->code) && (holds == 0 || holds == machine->lanes))
        machine->shapes[step->out] = SHAPE_FILLED;
}

static uint64_t along(axes position, uint64_t axis) {
    return axis == 0 ? position.x : axis == 1 ? position.y : position.z;
}

static void run_thread_index(interpreter *machine, const slice_step *step) {
    const axes size = machine->setting->launch.block;
    if (step->value < 3 && along(size, step->value) == 1) {
        set_single(machine, step->out, 0);
        return;
    }
    uint64_t *out = open_result(machine, step);
    axes position = {0, 0, 0};
    for (uint32_t slot = 0; slot < machine->lanes; slot++, axes_step(&position, size))
        out[slot] = step->value < 3 ? along(position, step->value) : slot % machine->block_lanes;
}

CORE_CLONED_WIDE static void count_up(uint64_t *restrict out, const uint64_t *restrict from, uint32_t count,
                                      uint64_t first) {
    for (uint32_t i = 0; i < count; i++)
        out[i] = first + from[i];
}

static void run_block_index(interpreter *machine, const slice_step *step) {
    const axes grid = machine->setting->launch.grid;
    axes position = machine->position;
    bool is_one_row = position.x + machine->span <= grid.x;
    if (machine->span == 1 || (is_one_row && step->value > 0)) {
        set_single(machine, step->out, along(position, step->value));
        return;
    }
    uint64_t *out = open_result(machine, step);
    if (is_one_row)
        count_up(out, machine->block_of, machine->lanes, position.x);
    for (uint32_t i = 0; !is_one_row && i < machine->span; i++, axes_step(&position, grid))
        fill_lanes(out + (size_t)i * machine->block_lanes, machine->block_lanes, along(position, step->value));
}

static void run_given(interpreter *machine, const slice_step *step) {
    const visit_buffer *memory = &machine->setting->buffers[step->value];
    const uint64_t *offsets = lanes_of(machine, step->in[0]);
    uint64_t *out = open_result(machine, step);
    machine->shapes[step->out] = interpreter_is_spread(machine, step->in[0]) ? SHAPE_SPREAD : SHAPE_SINGLE;
    for (uint32_t i = 0; i < (interpreter_is_spread(machine, step->out) ? machine->lanes : 1); i++)
        out[i] = known_given(memory->values, memory->value_bytes, offsets[i], step->bits / 8U);
}

// A lane past the block's last thread, or one that has halted, reads as 0.
static void run_across_lanes(interpreter *machine, const slice_step *step) {
    const uint64_t *sent = spread(machine, step->in[0]), *sources = spread(machine, step->in[1]);
    for (uint32_t i = 0; machine->has_halted && i < machine->lanes; i++)
        machine->masks[i] = machine->running[i] ? sent[i] : 0;
    sent = machine->has_halted ? machine->masks : sent;
    uint64_t *out = open_result(machine, step);
    for (uint32_t first = 0; first < machine->lanes; first += WARP_LANES) {
        uint32_t count = MIN(machine->lanes - first, WARP_LANES);
        uint64_t votes = 0;
        for (uint32_t lane = 0; step->code == NODE_BALLOT && lane < count; lane++)
            votes |= sent[first + lane] << lane;
        for (uint32_t slot = first; slot < first + count; slot++)
            out[slot] = step->code == NODE_BALLOT ? votes
                        : sources[slot] < count   ? sent[first + sources[slot]]
                                                  : 0;
    }
}

CORE void access_local(interpreter *machine, const slice_step *step, unsigned bytes) {
    const uint64_t *offsets = spread(machine, step->in[0]), *stored = spread(machine, step->in[1]),
                   *how = spread(machine, step->in[2]);
    uint64_t *out = step->code == NODE_STORE ? NULL : open_result(machine, step), size = step->value >> 32;
    known_byte *array = machine->local + (uint32_t)step->value;
    const uint32_t lanes = machine->lanes, each = machine->steps->local_bytes, code = step->code;
    for (uint32_t i = 0; i < lanes; i++, array += each) {
        if (out)
            out[i] = code == NODE_LOAD ? known_load(array, size, offsets[i], bytes)
                                       : known_lacks(array, size, offsets[i], bytes);
        else
            known_store(array, size, offsets[i], bytes, stored[i], how[i]);
    }
}

// The usual width has a loop of its own, which the compiler unrolls.
static void run_local(interpreter *machine, const slice_step *step) {
    if (step->code == NODE_STORE && is_all(machine, step->in[2], 0))
        return;
    if (step->bits == 32)
        access_local(machine, step, 4);
    else
        access_local(machine, step, step->bits / 8U);
}

CORE_CLONED_WIDE static uint64_t count_set(const uint64_t *lanes, uint32_t count) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += lanes[i];
    return sum;
}

// The threads that have not halted and for which a register holds, or NULL if there are none.
static const uint64_t *mask_of(interpreter *machine, uint32_t reg, uint64_t *room) {
    if (is_all(machine, reg, 0))
        return NULL;
    const uint64_t *lanes = spread(machine, reg);
    if (!machine->has_halted && !interpreter_is_spread(machine, reg))
        return lanes;
    if (machine->has_halted) {
        apply_step(OP_AND, 64, room, lanes, machine->running, lanes, machine->lanes);
        lanes = room;
    }
    return count_set(lanes, machine->lanes) ? lanes : NULL;
}

static void show(interpreter *machine, site_visit seen) {
    seen.block = machine->block;
    seen.first_thread = machine->block * machine->block_lanes;
    seen.rounds = machine->weight;
    seen.stride = machine->visit_stride;
    seen.epoch_stride = machine->visit_epoch_stride;
    seen.count = machine->lanes;
    machine->observe(machine->context, &seen);
    if (!site_stops_thread(seen.site))
        return;
    if (!machine->has_halted)
        fill_lanes(machine->running, machine->lanes, 1);
    machine->has_halted = true;
    for (uint32_t i = 0; i < machine->lanes; i++)
        machine->running[i] &= !seen.sure[i];
}

static void run_site(interpreter *machine, const slice_step *step) {
    const uint64_t *may = mask_of(machine, step->in[SITE_MAY], machine->masks);
    if (!may)
        return;
    const uint64_t *sure = step->in[SITE_SURE] == step->in[SITE_MAY]
                               ? may
                               : mask_of(machine, step->in[SITE_SURE], machine->masks + machine->stride);
    show(machine,
         (site_visit){&machine->steps->code->sites.items[step->value],
                      .offsets = spread(machine, step->in[SITE_OFFSET]),
                      .epochs = spread(machine, step->in[SITE_EPOCHS]), .may = may,
                      .sure = sure ? sure : spread(machine, 0),
                      .are_all_sure = !machine->has_halted && is_all(machine, step->in[SITE_SURE], 1)});
}

CORE_CLONED_WIDE static void charge(uint64_t *restrict spent, const uint64_t *restrict going, uint32_t count,
                                    uint64_t steps) {
    for (uint32_t i = 0; i < count; i++)
        spent[i] += (0 - going[i]) & steps;
}

static bool goes_round(interpreter *machine, const slice_step *step) {
    const uint64_t *going = mask_of(machine, step->in[0], machine->masks), most = machine->setting->most_steps;
    if (!going)
        return false;
    if ((machine->rounds += machine->weight) >= ROUNDS_A_BREATH && machine->breathe) {
        machine->rounds = 0;
        machine->breathe(machine->context);
    }
    const program_site *site = &machine->steps->code->sites.items[step->value];
    const uint64_t steps = site->steps * machine->weight;
    machine->played += site->steps;
    if (machine->most_spent == 0)
        memset(machine->spent, 0, machine->lanes * sizeof *machine->spent);
    if (interpreter_is_spread(machine, step->in[0]))
        charge(machine->spent, going, machine->lanes, steps);
    else
        machine->common_spent += steps;
    if ((machine->most_spent += steps) <= most)
        return true;
    uint64_t *stalled = machine->masks + machine->stride;
    for (uint32_t i = 0; i < machine->lanes; i++)
        stalled[i] = going[i] && machine->common_spent + machine->spent[i] > most;
    if (count_set(stalled, machine->lanes))
        show(machine, (site_visit){site, .offsets = spread(machine, 0), .epochs = spread(machine, 0),
                                   .may = stalled, .sure = stalled});
    return true;
}

static bool end_round(interpreter *machine, const slice_step *step) {
    bool goes_on = goes_round(machine, step);
    machine->round_of[step->value] = goes_on ? machine->round_of[step->value] + machine->weight : 0;
    if (machine->end_round)
        machine->end_round(machine->context, step, goes_on);
    return goes_on;
}

static void run_steps(interpreter *machine, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end;) {
        const slice_step *step = &machine->steps->steps.items[at++];
        if (CORE_UNLIKELY(machine->trace))
            machine->trace(machine->context, step);
        switch (step->code) {
        case NODE_CONSTANT:
            set_single(machine, step->out, step->value);
            break;
        case NODE_INPUT:
            set_single(machine, step->out, machine->setting->inputs[step->value] & bits_mask(step->bits));
            break;
        case NODE_THREAD:
            run_thread_index(machine, step);
            break;
        case NODE_BLOCK:
            run_block_index(machine, step);
            break;
        case NODE_GIVEN:
            run_given(machine, step);
            break;
        case NODE_SHUFFLE:
        case NODE_BALLOT:
            run_across_lanes(machine, step);
            break;
        case NODE_COPY:
            copy_register(machine, step->out, step->in[0]);
            break;
        case NODE_LOOP:
            break;
        case NODE_REPEAT:
            at = end_round(machine, step) ? step->out : at;
            break;
        case NODE_LOAD:
        case NODE_LACKS:
        case NODE_STORE:
            run_local(machine, step);
            break;
        case NODE_SITE:
            run_site(machine, step);
            break;
        default:
            run_operation(machine, step);
        }
    }
}

void interpreter_start(interpreter *machine, arena *memory) {
    machine->weight = 1;
    machine->span = MAX(machine->span, 1);
    machine->block_lanes = (uint32_t)axes_volume(machine->setting->launch.block);
    machine->lanes = machine->span * machine->block_lanes;
    // An odd number of cache lines, so that the registers do not all fall into the same few sets.
    size_t stride = machine->stride = roundup(machine->lanes, (uint32_t)VECTOR_LANES) | VECTOR_LANES;
    uint64_t *room = ARENA_NEW(memory, uint64_t, (machine->steps->registers + 5) * stride + VECTOR_LANES);
    machine->running = room + (0 - (uintptr_t)room) / sizeof *room % VECTOR_LANES;
    machine->spent = machine->running + stride;
    machine->masks = machine->spent + stride;
    machine->block_of = machine->masks + 2 * stride;
    machine->registers = machine->block_of + stride;
    for (uint32_t i = 0; machine->span > 1 && i < machine->lanes; i++)
        machine->block_of[i] = i / machine->block_lanes;
    machine->round_of = ARENA_NEW(memory, uint64_t, machine->steps->code->sites.count);
    machine->shapes = ARENA_NEW(memory, uint8_t, machine->steps->registers);
    machine->local = ARENA_NEW(memory, known_byte, (size_t)machine->lanes * machine->steps->local_bytes);
    run_steps(machine, 0, machine->steps->fixed_steps);
}

void interpreter_run(interpreter *machine, uint64_t block) {
    const axes grid = machine->setting->launch.grid;
    if (block == machine->block + 1)
        axes_step(&machine->position, grid);
    else
        machine->position = axes_unflatten(block, grid);
    machine->block = block;
    machine->lanes = machine->span * machine->block_lanes;
    machine->has_halted = false;
    machine->common_spent = machine->most_spent = machine->played = 0;
    if (machine->steps->local_bytes)
        memset(machine->local, 0,
               (size_t)machine->lanes * machine->steps->local_bytes * sizeof *machine->local);
    run_steps(machine, machine->steps->fixed_steps, machine->steps->steps.count);
}
