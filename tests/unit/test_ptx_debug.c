// The names and types that the PTX reader finds in DWARF, which these tests write entry by entry.
#include "ptx/module.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

// Abbreviation codes. Each one's attributes are listed in their order.
enum {
    UNIT = 1,
    BASE,
    POINTER,
    CONST,
    ARRAY,
    SUBRANGE,
    STRUCT,
    MEMBER,
    FUNCTION,
    PARAMETER,
    VARIABLE,
    INLINED
};

static const char code[] = ".shared .b8 _ZZ1kE4tile[24]; .global .b8 other[4];\n"
                           ".entry k(.param .b8 k_param_0[16], .param .u64 k_param_1) {\n"
                           ".local .b8 depot[64]; begin: ret; }\n"
                           ".file 1 \"mine.cu\"\n.file 2 \"library.h\"\n"
                           ".section .debug_abbrev {\n"
                           ".b8 1,17,1,0,0\n"
                           ".b8 2,36,0, 3,8, 62,11, 11,11, 0,0 // name, encoding, bytes\n"
                           ".b8 3,15,0, 73,19, 0,0 // type\n"
                           ".b8 4,38,0, 73,19, 0,0 // type\n"
                           ".b8 5,1,1, 73,19, 0,0 // type\n"
                           ".b8 6,33,0, 55,11, 0,0 // count\n"
                           ".b8 7,19,1, 3,8, 11,11, 0,0 // name, bytes\n"
                           ".b8 8,13,0, 3,8, 73,19, 56,10, 0,0 // name, type, place\n"
                           ".b8 9,46,1, 17,1, 0,0 // first label\n"
                           ".b8 10,5,0, 3,8, 73,19, 0,0 // name, type\n"
                           ".b8 11,52,0, 3,8, 73,19, 58,11, 2,10, 0,0 // name, type, file, place\n"
                           ".b8 12,52,0, 49,19, 2,10, 0,0 // origin, place\n"
                           ".b8 0\n}\n";

enum { HEADER_BYTES = 11, FLOAT_ENCODING = 4, OP_ADDR = 3, OP_PLUS_UCONST = 35 };

static ptx_module module;
static char entries[1 << 17], *entries_end;
static unsigned position; // in the section, of what is written next

// Each of these gives the position of what it wrote.
static unsigned put(unsigned bytes, unsigned value) {
    entries_end += sprintf(entries_end, ".b%u %u\n", 8 * bytes, value);
    return (position += bytes) - bytes;
}

static unsigned put_named(unsigned abbreviation, const char *name) {
    unsigned start = put(1, abbreviation);
    do
        put(1, (uint8_t)*name);
    while (*name++);
    return start;
}

static unsigned put_referring(unsigned abbreviation, unsigned target) {
    unsigned start = put(1, abbreviation);
    put(4, target);
    return start;
}

static void put_symbol(const char *symbol) {
    entries_end += sprintf(entries_end, ".b64 %s\n", symbol);
    position += 8;
}

static void put_place(const char *symbol, unsigned offset) {
    put(1, symbol ? 11 : 2);
    if (symbol) {
        put(1, OP_ADDR);
        put_symbol(symbol);
    }
    put(1, OP_PLUS_UCONST);
    put(1, offset);
}

static unsigned put_float(void) {
    unsigned start = put_named(BASE, "float");
    put(1, FLOAT_ENCODING);
    put(1, 4);
    return start;
}

// One of a single dimension has 0 columns.
static unsigned put_array(unsigned item, unsigned rows, unsigned columns) {
    unsigned start = put_referring(ARRAY, item);
    put(2, SUBRANGE | rows << 8);
    if (columns)
        put(2, SUBRANGE | columns << 8);
    put(1, 0);
    return start;
}

static unsigned open_struct(const char *name, unsigned bytes) {
    unsigned start = put_named(STRUCT, name);
    put(1, bytes);
    return start;
}

static void put_member(const char *name, unsigned type, unsigned offset) {
    put_named(MEMBER, name);
    put(4, type);
    put_place(NULL, offset);
}

static unsigned put_variable(const char *name, unsigned type, unsigned file, const char *symbol,
                             unsigned offset) {
    unsigned start = put_named(VARIABLE, name);
    put(4, type);
    put(1, file);
    put_place(symbol, offset);
    return start;
}

static void put_kernel(unsigned first_type, unsigned second_type) {
    put(1, FUNCTION);
    put_symbol("begin");
    put_named(PARAMETER, "first");
    put(4, first_type);
    put_named(PARAMETER, "second");
    put(4, second_type);
    put(1, 0);
}

static int open_unit(void **state) {
    (void)state;
    entries_end = entries;
    position = HEADER_BYTES;
    put(1, UNIT);
    return 0;
}

// Ends the unit and reads the module, less its last `cut` characters.
static void read_cut(size_t cut) {
    static char text[sizeof code + sizeof entries + 100];
    size_t length = (size_t)sprintf(
        text, "%s.section .debug_info {\n.b32 %u\n.b8 2,0\n.b32 .debug_abbrev\n.b8 8\n%s.b8 0\n}", code,
        position + 1 - 4, entries);
    problem fault;
    ptx_free(&module);
    if (!ptx_read(&module, text, length - cut, "mine.cu", &fault))
        fail_msg("%s", fault.detail);
}

static int free_module(void **state) {
    (void)state;
    ptx_free(&module);
    return 0;
}

static const ptx_variable *variable(const char *symbol) {
    LIST_EACH(found, module.variables) {
        if (strcmp(found->symbol, symbol) == 0)
            return found;
    }
    fail_msg("There is no %s.", symbol);
    return module.variables.items;
}

static void assert_type(const ptx_type *type, ptx_type_kind kind, const char *name, uint64_t bytes) {
    assert_int_equal(type->kind, kind);
    assert_string_equal(type->name, name);
    assert_int_equal(type->bytes, bytes);
}

static void parameters_get_names_and_types_that_may_point_to_themselves(void **state) {
    (void)state;
    unsigned real = put_float(), pointer = put_referring(POINTER, position + 5), node = open_struct("Node", 16);
    put_member("weight", real, 4);
    put_member("next", pointer, 8);
    put(1, 0);
    put_kernel(node, put_referring(POINTER, put_referring(CONST, real)));
    read_cut(0);
    const ptx_variable *first = variable("k_param_0"), *second = variable("k_param_1");
    assert_string_equal(first->name, "first");
    assert_type(first->type, TYPE_STRUCT, "Node", 16);
    const ptx_member *members = first->type->members.items;
    assert_true(first->type->members.count == 2 && members[0].offset == 4 && members[1].offset == 8);
    assert_string_equal(members[0].name, "weight");
    assert_ptr_equal(members[1].type->target, first->type);
    assert_type(second->type, TYPE_POINTER, "float *", 8);
    assert_type(second->type->target, TYPE_FLOAT, "float", 4);
}

static void a_variable_gets_only_a_type_of_its_own_size(void **state) {
    (void)state;
    unsigned rows = put_array(put_float(), 2, 3);
    put_variable("tile", rows, 1, "_ZZ1kE4tile", 0);
    put_variable("other", rows, 2, "other", 0);
    read_cut(0);
    assert_type(variable("_ZZ1kE4tile")->type, TYPE_ARRAY, "float[2][3]", 24);
    assert_type(variable("_ZZ1kE4tile")->type->target, TYPE_ARRAY, "float[3]", 12);
    assert_true(variable("_ZZ1kE4tile")->is_users && !variable("other")->is_users);
    assert_null(variable("other")->type);
}

static void locals_are_in_order_each_once_and_within_their_frame(void **state) {
    (void)state;
    unsigned real = put_float(), four = put_array(real, 4, 0);
    put_variable("late", four, 2, "depot", 48);
    put_variable("outside", four, 1, "depot", 52);
    put_variable("part", real, 1, "depot", 16);
    unsigned abstract = put_variable("inlined", four, 1, NULL, 0);
    put_referring(INLINED, abstract);
    put_place("depot", 16);
    read_cut(0);
    assert_int_equal(module.functions.items->locals.count, 2);
    const ptx_local *locals = module.functions.items->locals.items;
    assert_string_equal(locals[0].name, "inlined");
    assert_type(locals[0].type, TYPE_ARRAY, "float[4]", 16);
    assert_ptr_equal(&module.variables.items[locals[0].frame], variable("depot"));
    assert_true(locals[0].offset == 16 && locals[0].is_users && locals[1].offset == 48 && !locals[1].is_users);
}

static void names_that_the_compiler_made_up_are_replaced(void **state) {
    (void)state;
    unsigned base = open_struct("_ZN2ns4BaseE", 4);
    put(1, 0);
    unsigned lambda = open_struct("_ZZ1kEUliE1_", 4);
    put(1, 0);
    unsigned derived = open_struct("_ZN5OuterUt_E", 16);
    put_member("__b_4Base", base, 0);
    put_member("caf\xE9", lambda, 4);
    put(1, 0);
    put_kernel(derived, 0);
    read_cut(0);
    const ptx_type *type = variable("k_param_0")->type;
    assert_type(type, TYPE_STRUCT, "unnamed struct", 16);
    assert_string_equal(type->members.items[0].name, "Base");
    assert_string_equal(type->members.items[1].name, "caf?");
    assert_string_equal(type->members.items[1].type->name, "unnamed struct");
}

static void impossible_types_are_opaque(void **state) {
    (void)state;
    unsigned real = put_float(), overfull = open_struct("Overfull", 16), tall = real;
    put_member("past", real, 13);
    put(1, 0);
    for (int level = 0; level < 1000; level++)
        tall = put_array(tall, 1, 0);
    put_variable("tall", tall, 1, "other", 0);
    put_kernel(overfull, put_referring(POINTER, put_referring(CONST, position)));
    read_cut(0);
    assert_type(variable("k_param_0")->type, TYPE_OPAQUE, "Overfull", 16);
    assert_int_equal(variable("k_param_1")->type->target->kind, TYPE_OPAQUE);
    assert_null(variable("other")->type);
}

static void cut_debug_information_gives_a_whole_type_or_none(void **state) {
    (void)state;
    put_variable("tile", position + 23, 1, "_ZZ1kE4tile", 0);
    put_array(position + 10, 6, 1);
    put_float();
    read_cut(0);
    assert_non_null(variable("_ZZ1kE4tile")->type);
    for (size_t cut = 1; cut < strlen(entries); cut++) {
        read_cut(cut);
        const ptx_type *type = variable("_ZZ1kE4tile")->type;
        assert_true(!type || strcmp(type->name, "float[6][1]") == 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_unit, free_module)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(parameters_get_names_and_types_that_may_point_to_themselves),
        TEST(a_variable_gets_only_a_type_of_its_own_size),
        TEST(locals_are_in_order_each_once_and_within_their_frame),
        TEST(names_that_the_compiler_made_up_are_replaced),
        TEST(impossible_types_are_opaque),
        TEST(cut_debug_information_gives_a_whole_type_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
