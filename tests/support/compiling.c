#include "compiling.h"

#include <string.h>

void assert_holds(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

compiled_code compile(const char *source, const char *kernel) {
    compiled_code code = {0};
    problem fault;
    if (!compiler_compile_kernel(source, kernel, &code, &fault))
        fail_msg("%s\n%s", fault.detail, source);
    return code;
}

void assert_compiles_to(const char *source, const char *kernel, const char *symbol) {
    compiled_code code = compile(source, kernel);
    assert_holds(code.symbol.data, symbol);
    assert_holds(code.plain.data, code.symbol.data);
    assert_holds(code.optimised.data, code.symbol.data);
    compiled_code_free(&code);
}

problem refusal(const char *source, const char *kernel) {
    compiled_code code = {0};
    problem fault;
    assert_false(compiler_compile_kernel(source, kernel, &code, &fault));
    assert_null(code.plain.data);
    return fault;
}

int open_compiler(void **state) {
    (void)state;
    compiler_open();
    return 0;
}

int close_compiler(void **state) {
    (void)state;
    compiler_close();
    return 0;
}
