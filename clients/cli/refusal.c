#include "refusal.h"

#include "invocation.h"
#include "member.h"
#include "report.h"
#include "terminal.h"

#include <string.h>

// A compiler's message has lines of its own. They are indented, so that none reads as a diagnostic.
static void print_in_file(const char *file, const json_t *problem) {
    char detail[2048], *rest = NULL;
    snprintf(detail, sizeof detail, "%s", member_text(problem, "detail"));
    const char *line = strtok_r(detail, "\n", &rest);
    report_diagnostic(stderr, file, json_object_get(problem, "line"), json_object_get(problem, "column"),
                      "error", line ? line : "", member_text(problem, "code"));
    while ((line = strtok_r(NULL, "\n", &rest)))
        terminal_line(stderr, "    %s", line);
}

// The option that gives the field of a JSON pointer, or NULL.
static const char *option_at(const invocation *asked, const char *pointer) {
    for (const option_row *each = all_options; *pointer && each->name; each++) {
        size_t same = 0;
        while (each->name[same] && pointer[same + 1] == (each->name[same] == '-' ? '_' : each->name[same]))
            same++;
        const char *rest = pointer + same + 1;
        rest += *rest == 's' && (each->kind == VALUE_ARGUMENT || each->kind == VALUE_PARAMETER);
        if (!each->name[same] && (!*rest || *rest == '/') && command_takes(asked->chosen, each))
            return each->name;
    }
    return NULL;
}

void refusal_print(const invocation *asked, long status, const json_t *problem) {
    const char *code = member_text(problem, "code"), *detail = member_text(problem, "detail");
    const char *option = option_at(asked, member_text(problem, "pointer"));
    if (!*code)
        terminal_fail("The reply, of status %ld, is not one of gridlens. Check --url and GRIDLENS_URL.",
                      status);
    else if (strcmp(code, "compile_error") == 0)
        print_in_file(invocation_code_name(asked), problem);
    else if (option && strcmp(option, "arg") == 0)
        terminal_fail("--arg: %s Give one --arg for each parameter, with a buffer as NAME:LENGTH. [%s]", detail,
                      code);
    else if (option && strstr(detail, "\" is missing. Add it"))
        terminal_fail("--%s is missing. For example: gridlens %s %s", option, asked->chosen->name,
                      asked->chosen->example);
    else if (option)
        terminal_fail("--%s: %s [%s]", option, detail, code);
    else if (asked->data.name && (status == 400 || status == 422))
        print_in_file(asked->data.name, problem);
    else
        terminal_fail("%s%s [%s]", detail, status == 401 ? " Put a token in GRIDLENS_TOKEN." : "", code);
}
