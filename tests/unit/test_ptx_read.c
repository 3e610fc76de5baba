// PTX's syntax, names, lines and refusals. Debug information is in test_ptx_debug.c.
#include "base/budget.h"
#include "ptx/module.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
#define KERNEL(body) ".entry k() { .reg .pred %p<3>; .reg .b32 %r<12>; .reg .b64 %rd<3>;\n" body "\n}"

static ptx_module module;

static int free_module(void **state) {
    (void)state;
    ptx_free(&module);
    return host_budget.used ? -1 : 0;
}

// Reads from a copy without a terminator, so that ASan sees any look past the end.
static bool try_read(const char *text, size_t length, const char *source_name, problem *fault) {
    char *copy = malloc(MAX(length, 1));
    assert_non_null(copy);
    memcpy(copy, text, length);
    ptx_free(&module);
    bool is_read = ptx_read(&module, copy, length, source_name, fault);
    free(copy);
    return is_read;
}

// Gives the last function.
static const ptx_function *read_as(const char *source_name, const char *text) {
    problem fault;
    if (!try_read(text, strlen(text), source_name, &fault))
        fail_msg("%d:%d: %s", (int)fault.place.line, (int)fault.place.column, fault.detail);
    return module.functions.count ? &module.functions.items[module.functions.count - 1] : NULL;
}

static const ptx_instruction *instructions_of(const char *text) {
    return read_as(NULL, text)->instructions.items;
}

static void assert_operand(const ptx_operand *operand, ptx_operand_kind kind, uint32_t id, uint64_t value) {
    assert_int_equal(operand->kind, kind);
    assert_int_equal(operand->id, id);
    assert_int_equal(operand->value, value);
}

static void a_signature_gives_parameters_and_bounds(void **state) {
    (void)state;
    const ptx_function *kernel =
        read_as(NULL, HEADER ".extern .shared .align 16 .b8 pool[];\n"
                             ".visible .entry add(.param .u64 .ptr .global .align 1 x,\n"
                             "    .param .align 8 .b8 pair[24], .param .f32 scale)\n"
                             ".reqntid 128 .maxntid 8, 4, 2 .minnctapersm 2\n"
                             ".reqnctapercluster 2, 3 { .pragma \"nounroll\"; ret; }");
    assert_true(kernel->is_kernel && kernel->has_body);
    assert_memory_equal(kernel->required_threads, ((uint32_t[]){128, 1, 1}), 12);
    assert_memory_equal(kernel->most_threads, ((uint32_t[]){8, 4, 2}), 12);
    assert_memory_equal(kernel->cluster, ((uint32_t[]){2, 3, 1}), 12);
    assert_int_equal(kernel->parameters.count, 3);
    const ptx_variable *pool = module.variables.items, *x = &pool[kernel->parameters.items[0]];
    assert_true(pool->space == SPACE_SHARED && pool->is_extern && !pool->bytes && pool->alignment == 16);
    assert_true(x[0].space == SPACE_PARAMETER && x[0].declared == TYPE_UNSIGNED && x[0].alignment == 8);
    assert_true(x[1].is_array && x[1].bytes == 24 && x[1].declared == TYPE_OPAQUE);
    assert_true(x[2].bytes == 4 && x[2].declared == TYPE_FLOAT);
}

static void each_kind_of_operand_is_told_apart(void **state) {
    (void)state;
    const ptx_instruction *code = instructions_of(
        ".global .u32 table[4];" KERNEL("setp.lt.s32 %p1|%p2, %tid.x, WARP_SZ;\n"
                                        "@!%p2 ld.global.L2::128B.v2.u32 {%r1, _}, [ %rd1+-8 ];\n"
                                        "mov .u64 %rd1, table[2];\n"
                                        "fma.rn.f32 %r1, -0f3F800000, 1.5, table+4;"));
    assert_int_equal(code[0].operands[0].kind, OPERAND_PAIR);
    assert_string_equal(code[0].operands[1].name, "%tid.x");
    assert_operand(&code[0].operands[2], OPERAND_INTEGER, 0, 32);
    assert_string_equal(code[1].opcode, "ld.global.L2::128B.v2.u32");
    assert_true(code[1].guard.is_negated && code[1].guard.id == code[0].operands[0].items[1].id);
    assert_int_equal(code[1].operands[0].items[1].kind, OPERAND_SINK);
    assert_operand(&code[1].operands[1], OPERAND_ADDRESS, 0, (uint64_t)-8);
    assert_string_equal(code[2].opcode, "mov.u64");
    assert_operand(&code[2].operands[1], OPERAND_VARIABLE, 0, 8);
    assert_operand(&code[3].operands[1], OPERAND_SINGLE, 0, 0xBF800000);
    assert_operand(&code[3].operands[2], OPERAND_DOUBLE, 0, 0x3FF8000000000000);
    assert_operand(&code[3].operands[3], OPERAND_VARIABLE, 0, 4);
    assert_int_equal(module.functions.items->register_bits.count, 4);
    assert_memory_equal(module.functions.items->register_bits.items, ((uint8_t[]){1, 1, 32, 64}), 4);
}

static void constants_follow_the_rules_of_c(void **state) {
    (void)state;
    const ptx_operand *found = instructions_of(KERNEL("x 1 + 2 * 3 << 1, 0x1F ^ 017 | 0b100, -7 / 2, -8 >> 1,"
                                                      "-1 < 1, -1 < 1U, 0 ? 1 : !0 + 4, (.u64)-1 >> 60;"))
                                   ->operands;
    const int64_t wanted[] = {14, 20, -3, -4, 1, 0, 5, 15};
    for (size_t at = 0; at < COUNT_OF(wanted); at++)
        assert_operand(&found[at], OPERAND_INTEGER, 0, (uint64_t)wanted[at]);
}

static void inline_blocks_have_their_own_registers_and_labels(void **state) {
    (void)state;
    const ptx_instruction *code = instructions_of(KERNEL("mov.b32 %r1, 0;\n"
                                                         "{ .reg .pred p; wait: @p bra wait; bra done; }\n"
                                                         "{ .reg .pred p; .reg .b16 %r<2>; @p bra wait;\n"
                                                         "  wait: mov.b16 %r1, %r11; }\n"
                                                         "add.s32 %r1, %r11, 1; done:"));
    assert_operand(code[1].operands, OPERAND_LABEL, 1, 0);
    assert_operand(code[2].operands, OPERAND_LABEL, 6, 0);
    assert_operand(code[3].operands, OPERAND_LABEL, 4, 0);
    assert_int_not_equal(code[1].guard.id, code[3].guard.id);
    assert_int_not_equal(code[4].operands[0].id, code[0].operands[0].id);
    assert_int_equal(code[5].operands[0].id, code[0].operands[0].id);
    assert_int_equal(code[5].operands[1].id, code[4].operands[1].id);
}

static void a_vector_register_is_its_parts(void **state) {
    (void)state;
    const ptx_instruction *code =
        instructions_of(KERNEL(".reg .v4 .f32 v; ld.v4.f32 v, [0]; mov.f32 v.z, v.g;"));
    assert_true(code[0].operands[0].kind == OPERAND_VECTOR && code[0].operands[0].count == 4);
    assert_operand(&code[1].operands[0], OPERAND_REGISTER, code[0].operands[0].items[2].id, 0);
    assert_operand(&code[1].operands[1], OPERAND_REGISTER, code[0].operands[0].items[1].id, 0);
}

static void calls_and_jump_tables_find_their_targets(void **state) {
    (void)state;
    const ptx_function *kernel =
        read_as(NULL, ".func (.param .b32 r) f(.param .b32 a); .func (.param .b32 r) g(.param .b32 a);" KERNEL(
                          "{ .param .b32 in; .param .b32 out; call.uni (out), f, (in); }\n"
                          "{ shape: .callprototype ()_ (.param .b32 _); call %rd1, (), shape; }\n"
                          "cases: .branchtargets b, a; brx.idx %r1, cases; a: ret; b: ret;") //
                ".func (.param .b32 r) f(.param .b32 a) { ret; } .alias g, f;");
    const ptx_instruction *code = kernel->instructions.items;
    assert_string_equal(module.variables.items[code[0].operands[0].items[0].id].symbol, "out");
    assert_operand(&code[0].operands[1], OPERAND_FUNCTION, 0, 0);
    assert_true(code[1].operands[1].kind == OPERAND_LIST && code[1].operands[2].kind == OPERAND_SINK);
    assert_operand(&code[2].operands[1].items[0], OPERAND_LABEL, 4, 0);
    assert_operand(&code[2].operands[1].items[1], OPERAND_LABEL, 3, 0);
    const ptx_function *f = module.functions.items, *g = f + 1;
    assert_true(f->has_body && !f->is_kernel && f->results.count == 1 && g->instructions.count == 1);
    assert_string_equal(g->symbol, "g");
}

static void initialisers_become_bytes(void **state) {
    (void)state;
    read_as(NULL, ".const .s16 rows[3][2] = {{1}, {-2, 3}}; .global .f32 reals[] = {1.5, 0f40000000, 3};\n"
                  ".global .u64 places[2] = {generic(reals) + 4, 0};");
    const ptx_variable *found = module.variables.items;
    assert_true(found[0].space == SPACE_CONSTANT && found[0].bytes == 12 && found[0].initial_bytes == 8);
    assert_memory_equal(found[0].initial, ((int16_t[]){1, 0, -2, 3}), 8);
    assert_int_equal(found[1].bytes, 12);
    assert_memory_equal(found[1].initial, ((float[]){1.5F, 2, 3}), 12);
    assert_null(found[2].initial);
}

static void symbols_give_source_names(void **state) {
    (void)state;
    read_as(NULL, ".shared .b8 _ZZ4flipILi1EEvPfPKfiiE4tile, _ZZ1kE4same_0, _ZN2ns2in4deepE, _ZL6hidden,\n"
                  "_Z2tvIlE, _ZZN3BoxIfE3getEvE5inbox, plain, _Z99short, _ZTV1V;");
    const char *wanted[] = {"tile", "same", "deep", "hidden", "tv", "inbox", "plain", "_Z99short", "_ZTV1V"};
    for (size_t at = 0; at < COUNT_OF(wanted); at++)
        assert_string_equal(module.variables.items[at].name, wanted[at]);
}

static void lines_are_the_innermost_in_the_users_file(void **state) {
    (void)state;
    const char *text = KERNEL("a; .loc 1 7 1\n b;\n"
                              ".loc 2 90 1, function_name $L__name, inlined_at 1 7 1\n"
                              ".loc 2 50 3, function_name $L__name + 4, inlined_at 2 90 1\n c;\n"
                              ".loc 1 2 5, function_name $L__name, inlined_at 2 50 3\n d;\n"
                              ".loc 1 0 5\n e;\n .loc 2 4 1\n f;") //
        ".file 1 \"C:\\\\work\\\\mine.cu\", 0, 0\n.file 2 \"/usr/include/not_mine.cu\"";
    const uint32_t in_source[] = {0, 7, 7, 2, 2, 0}, in_ptx[] = {2, 3, 6, 8, 10, 12};
    for (size_t at = 0; at < COUNT_OF(in_source); at++) {
        assert_int_equal(read_as("mine.cu", text)->instructions.items[at].line, in_source[at]);
        assert_int_equal(instructions_of(text)[at].line, in_ptx[at]);
    }
}

static void shared_variables_are_the_users_if_their_own_code_names_them(void **state) {
    (void)state;
    read_as("mine.cu",
            ".shared .b8 tile, flag, scratch; .global .b8 $str; .file 1 \"mine.cu\"\n" KERNEL(
                "mov.u64 %rd1, scratch; .loc 1 3 1\n mov.u64 %rd1, tile; st.b8 [flag], 1; mov.u64 %rd1, $str;\n"
                ".loc 2 9 1, function_name $L__name, inlined_at 1 3 1\n mov.u64 %rd1, scratch;"));
    const ptx_variable *found = module.variables.items;
    assert_true(found[0].is_users && found[1].is_users && !found[2].is_users && !found[3].is_users);
}

static void a_byte_order_mark_crlf_and_a_terminator_are_ignored(void **state) {
    (void)state;
    const char text[] =
        "\xEF\xBB\xBF// caf\xC3\xA9\r\n.version 8.0\r\n.section .debug_loc {\r\n.b8 1,2\r\n}\r\n"
        ".entry k() { /* one\r\ntwo */\r\n ret;\r\n}\r\n";
    problem fault;
    assert_true(try_read(text, sizeof text, NULL, &fault));
    assert_int_equal(module.functions.items->instructions.items->line, 8);
}

static const struct {
    const char *text;
    uint64_t line, column;
    const char *words;
} refusals[] = {
    {"", 1, 1, "empty"},
    {"\177ELF", 1, 1, "cubin"},
    {"__global__ void k() {}", 1, 1, "CUDA C++"},
    {"Fatbin ptx code:\n.version 8.0", 1, 1, "Remove the text before"},
    {"\xEF\xBB\xBF.address_size 32", 1, 1, "64 bits"},
    {".version 8.0 /* \xC3\xA9 */ \xFF", 1, 22, "the byte 0xFF"},
    {".version 8.0\r\n /* open", 2, 2, "no closing"},
    {"// made by nvcc\\n.version 8.0", 1, 30, "escaped twice"},
    {"1 .version 8.0\n2 .entry k() {}", 1, 1, "line numbers"},
    {"code for sm_90\n/*0000*/ EXIT ;", 1, 1, "SASS"},
    {".entry k(float*, int)(", 1, 10, "demangled"},
    {".file 1 \"open\n\"", 1, 9, "no closing quote"},
    {".section .debug_info {\n.b8 1\n.b8 2\n}\n?", 5, 1, "not '?'"},
    {".entry k() {", 1, 13, "the end of the text"},
    {".entry k() {}\n.entry k() {}", 2, 8, "defined twice"},
    {".func f(.reg .b32 a);", 1, 9, "in registers"},
    {".global x;", 1, 9, "a type"},
    {".global .align 3 .b8 x;", 1, 16, "power of two"},
    {".global .b64 x[1 << 40][1 << 40];", 1, 15, "larger than"},
    {".global .b8 x[1] = {1, 2};", 1, 24, "more values"},
    {KERNEL("mov.b32 %r1, 1\nret;"), 3, 1, "';'"},
    {KERNEL("mov.b32 %r1, ;"), 2, 14, "an operand"},
    {KERNEL("mov.b32 %r1, 09;"), 2, 14, "not a number"},
    {KERNEL("mov.b32 %r1, 1 / 0;"), 2, 16, "by zero"},
    {KERNEL("bra nowhere;"), 2, 5, "not a label"},
    {KERNEL("{ inner: } bra inner;"), 2, 16, "not a label"},
    {KERNEL("{ .reg .b32 t; } mov.b32 t, 1;"), 2, 26, "not declared"},
    {KERNEL("a: a:"), 2, 4, "declared twice"},
    {KERNEL("@%r1 ret;"), 2, 2, ".pred"},
    {KERNEL("mov.b32 %r1.x, 1;"), 2, 12, "no such part"},
};

static void bad_text_is_refused_with_its_place(void **state) {
    (void)state;
    for (size_t at = 0; at < COUNT_OF(refusals); at++) {
        problem fault = {0};
        try_read(refusals[at].text, strlen(refusals[at].text), NULL, &fault);
        if (fault.code != PROBLEM_COMPILE_ERROR || fault.place.line != refusals[at].line ||
            fault.place.column != refusals[at].column || !strstr(fault.detail, refusals[at].words))
            fail_msg("%s\n%d:%d: %s", refusals[at].text, (int)fault.place.line, (int)fault.place.column,
                     fault.detail);
    }
}

static problem read_repeated(const char *start, const char *piece, size_t count, const char *end) {
    char *text = test_malloc(strlen(start) + count * strlen(piece) + strlen(end) + 1),
         *at = stpcpy(text, start);
    while (count--)
        at = stpcpy(at, piece);
    at = stpcpy(at, end);
    problem fault = {0};
    try_read(text, (size_t)(at - text), NULL, &fault);
    test_free(text);
    return fault;
}

static void deep_nesting_is_refused(void **state) {
    (void)state;
    const char *const openers[] = {"(", "-", "1?", "(.s64)"};
    for (size_t at = 0; at < COUNT_OF(openers); at++)
        assert_non_null(strstr(read_repeated(".global .b8 x = ", openers[at], 100000, "1;").detail, "deep"));
    assert_non_null(strstr(read_repeated(".entry k()", "{", 100000, "").detail, "deep"));
    assert_non_null(strstr(read_repeated(".global .b8 x", "[1]", 100000, ";").detail, "dimensions"));
}

static void short_text_cannot_claim_much_memory(void **state) {
    (void)state;
    const char *const greedy[] = {".global .b8 x<4000000000>;", ".global .b8 x[2][1 << 40] = {{1}, {1}};",
                                  KERNEL("all: .branchtargets l<4000000000>;")};
    for (size_t at = 0; at < COUNT_OF(greedy); at++)
        assert_non_null(strstr(read_repeated(greedy[at], "", 0, "").detail, "more data"));
    read_as(NULL, ".global .b8 x[1 << 40] = {1}; .entry k() { .reg .b32 r<4000000000>; mov r3999999999, 1; }");
    assert_in_range(module.memory.bytes, 1, 64 << 10);
    assert_false(read_repeated(".entry k() {", "{ .reg .b32 t<9>; l: mov t1, 1; bra l; }", 50000, "}").code);
    assert_in_range(module.memory.bytes, 1, 50000 * 512);
}

static void running_out_of_memory_anywhere_is_a_refusal(void **state) {
    (void)state;
    uint64_t capacity = host_budget.capacity;
    problem_code code = PROBLEM_TOO_MUCH_WORK;
    for (host_budget.capacity = 0; code; host_budget.capacity += 8 << 10) {
        code = read_repeated(".entry k() {", "{ .local .b8 a; l: mov a, 1; bra l; }", 500, "}").code;
        assert_true(!code || code == PROBLEM_TOO_MUCH_WORK || code == PROBLEM_UNAVAILABLE);
    }
    host_budget.capacity = capacity;
}

#define TEST(name) cmocka_unit_test_teardown(name, free_module)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_signature_gives_parameters_and_bounds),
        TEST(each_kind_of_operand_is_told_apart),
        TEST(constants_follow_the_rules_of_c),
        TEST(inline_blocks_have_their_own_registers_and_labels),
        TEST(a_vector_register_is_its_parts),
        TEST(calls_and_jump_tables_find_their_targets),
        TEST(initialisers_become_bytes),
        TEST(symbols_give_source_names),
        TEST(lines_are_the_innermost_in_the_users_file),
        TEST(shared_variables_are_the_users_if_their_own_code_names_them),
        TEST(a_byte_order_mark_crlf_and_a_terminator_are_ignored),
        TEST(bad_text_is_refused_with_its_place),
        TEST(deep_nesting_is_refused),
        TEST(short_text_cannot_claim_much_memory),
        TEST(running_out_of_memory_anywhere_is_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
