// The tables of commands and options. Parsing, help, the man page and completion all come from them.
#ifndef GRIDLENS_CLI_COMMANDS_H
#define GRIDLENS_CLI_COMMANDS_H

#include "table.h"

#include <jansson.h>
#include <stdbool.h>

#define DEFAULT_URL "http://127.0.0.1:8470"

typedef enum { STATUS_OK, STATUS_FAULTY, STATUS_FAILURE, STATUS_INCOMPLETE } exit_status;

// What an option's value is, and so where it goes.
typedef enum {
    VALUE_FIELD,     // text for the request's field of that name; the server reads it
    VALUE_CODE_FILE, // a file with a kernel
    VALUE_ARGUMENT,  // one more of a kernel's arguments
    VALUE_PARAMETER, // one more of a formula's integers
    VALUE_SETTING,   // for this program. Those without a placeholder are switches
} value_kind;

typedef struct {
    const char *name;
    char letter;
    value_kind kind;
    const char *placeholder; // "FILE" completes as a file, and "a|b" as one of those
    const char *help;
} option_row;

typedef enum {
    OPERANDS_NONE,
    OPERANDS_CODE,
    OPERANDS_INDICES,
    OPERANDS_EXTENT,
    OPERANDS_VECTORS,
    OPERANDS_ARRAYS
} operand_kind;

typedef struct invocation invocation;

typedef struct {
    const char *name, *path;
    bool is_get;
    operand_kind operands;
    const char *operand_help, *summary, *example;
    const char *options; // their names, each between spaces
    // One of these shows a JSON reply to a person. With neither, the server's own text is printed.
    void (*print)(const invocation *asked, json_t *reply);
    bool (*tabulate)(const char *reply, table *out);
} command;

// Each ends in a row without a name.
extern const option_row all_options[];
extern const command all_commands[];

// With no command, every option is taken.
bool command_takes(const command *chosen, const option_row *option);

#endif
