#include "invocation.h"

#include "indices.h"
#include "report.h"
#include "terminal.h"
#include "vectors.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPTIONS = 64, FIRST_LONG_OPTION = 256 };

const char *invocation_setting(const invocation *asked, const char *name) {
    return json_string_value(json_object_get(asked->settings, name));
}

const char *invocation_code_name(const invocation *asked) {
    return asked->code_name                          ? asked->code_name
           : json_object_get(asked->fields, "index") ? "<formula>"
                                                     : "<scheme>";
}

void invocation_write_fields(const invocation *asked, text_buffer *out) {
    char *object = terminal_need(json_dumps(asked->fields, JSON_COMPACT));
    text_add(out, (span){object, strlen(object) - 1});
    if (asked->chosen->operands == OPERANDS_INDICES) {
        text_add(out, span_of(json_object_size(asked->fields) ? ",\"indices\":[" : "\"indices\":["));
        if (asked->indices.length)
            text_add(out, (span){asked->indices.data, asked->indices.length});
        text_add(out, span_of("]"));
    }
    text_add(out, span_of("}"));
    free(object);
}

static bool set_once(json_t *object, const char *name, json_t *value) {
    if (!value)
        return terminal_fail("The value of %s is not UTF-8.", name);
    bool is_new = !json_object_get(object, name);
    return (json_object_set_new(object, name, value) == 0 || terminal_fail("%s is not UTF-8.", name)) &&
           (is_new || terminal_fail("%s is given twice. Give it once.", name));
}

static json_t *member_of(json_t *object, const char *name, json_t *(*make)(void)) {
    if (!json_object_get(object, name))
        json_object_set_new(object, name, terminal_need(make()));
    return json_object_get(object, name);
}

static bool add_code(invocation *asked, const char *path) {
    input file = {0};
    bool ok = input_read(&file, path) && input_require_text(&file, "Name a file of CUDA C++ or PTX.");
    json_t *text = ok ? json_stringn(file.data, file.length) : NULL;
    ok = ok && (text || terminal_fail("%s is not UTF-8. Save it as UTF-8.", file.name)) &&
         set_once(asked->fields, input_is_named(path, ".ptx") ? "ptx" : "source", text);
    asked->code_name = file.name;
    input_free(&file);
    return ok;
}

// NAME:LENGTH, with :DTYPE for PTX, is a buffer. Numbers that JSON cannot hold go as text.
static bool add_argument(invocation *asked, const char *text) {
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    const char *length = strchr(text, ':'), *dtype = length ? strchr(length + 1, ':') : NULL;
    if (!value && (*text == '{' || *text == '['))
        return terminal_fail("--arg %s is not JSON: %s.", text, error.text);
    if (!value && strpbrk(text, "=["))
        return terminal_fail("--arg %s: arguments go in the order of the parameters. Write a number alone, and "
                             "a buffer as NAME:LENGTH.",
                             text);
    if (!value && length) {
        value = json_pack("{ss%,ss*}", "length", length + 1,
                          dtype ? (size_t)(dtype - length - 1) : strlen(length + 1), "dtype",
                          dtype ? dtype + 1 : NULL);
        if (length > text)
            json_object_set_new(value, "name", json_stringn(text, (size_t)(length - text)));
    }
    return json_array_append_new(member_of(asked->fields, "args", json_array),
                                 value ? value : json_string(text)) == 0 ||
           terminal_fail("The value of --arg is not UTF-8.");
}

static bool add_parameter(invocation *asked, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals)
        return terminal_fail("--param takes NAME=N, such as n=1000.");
    char *name = terminal_need(strndup(text, (size_t)(equals - text)));
    bool ok = set_once(member_of(asked->fields, "params", json_object), name, json_string(equals + 1));
    free(name);
    return ok;
}

static bool add_option(invocation *asked, const option_row *option, const char *value) {
    char field[32] = "";
    for (size_t i = 0; option->name[i]; i++)
        field[i] = (char)(option->name[i] == '-' ? '_' : option->name[i]);
    switch (option->kind) {
    case VALUE_FIELD:
        return set_once(asked->fields, field, json_string(value));
    case VALUE_CODE_FILE:
        return add_code(asked, value);
    case VALUE_ARGUMENT:
        return add_argument(asked, value);
    case VALUE_PARAMETER:
        return add_parameter(asked, value);
    default:
        return set_once(asked->settings, option->name, json_string_nocheck(option->placeholder ? value : ""));
    }
}

static bool refuse_option(const invocation *asked, const char *word, bool lacks_value) {
    if (lacks_value)
        return terminal_fail("%s needs a value.", word);
    if (isdigit(optopt & 0xFF) && optopt < FIRST_LONG_OPTION)
        return terminal_fail("Put -- before a negative number, or it reads as an option.");
    char letter[] = {'-', (char)optopt, '\0'};
    return terminal_fail("%s has no option %s. See gridlens %s --help.", asked->chosen->name,
                         optopt > 0 && optopt < FIRST_LONG_OPTION ? letter : word, asked->chosen->name);
}

static bool parse_options(invocation *asked, int count, char **words) {
    struct option names[MOST_OPTIONS] = {0}, *next = names;
    char letters[2 * MOST_OPTIONS] = ":";
    for (const option_row *each = all_options; each->name; each++) {
        if (!command_takes(asked->chosen, each))
            continue;
        *next++ = (struct option){each->name, each->placeholder != NULL, NULL,
                                  FIRST_LONG_OPTION + (int)(each - all_options)};
        strncat(letters, (char[]){each->letter, each->placeholder ? ':' : '\0', '\0'}, 3);
    }
    for (int found; (found = getopt_long(count, words, letters, names, NULL)) != -1;) {
        const option_row *option = all_options;
        while (option->name && option->letter != found && FIRST_LONG_OPTION + (option - all_options) != found)
            option++;
        if (!(option->name ? add_option(asked, option, optarg)
                           : refuse_option(asked, words[optind - 1], found == ':')))
            return false;
    }
    return true;
}

static bool add_data(invocation *asked, const char *path) {
    if (!path && isatty(STDIN_FILENO))
        return terminal_fail("Name a file, or pipe one in.");
    if (!input_read(&asked->data, path ? path : "-"))
        return false;
    if (asked->chosen->operands == OPERANDS_ARRAYS)
        return true;
    vectors_options options = {json_string_value(json_object_get(asked->fields, "columns")),
                               invocation_setting(asked, "decimal"), invocation_setting(asked, "header")};
    bool ok = vectors_prepare(&asked->data, &options, &asked->is_npy);
    json_object_del(asked->fields, "columns");
    return ok;
}

static bool is_part_of_size(const char *word) {
    return !word[strspn(word, "0123456789xX,)\u00D7")] && access(word, F_OK) != 0;
}

static bool parse_operands(invocation *asked, int count, char **words) {
    operand_kind kind = asked->chosen->operands;
    int most = kind != OPERANDS_NONE;
    if (kind == OPERANDS_INDICES)
        return indices_read(&asked->indices, count, words);
    // In "--block 16 x 16" or "--block 16, 16", the rest of the size would pass for a file's name.
    for (int i = 0; kind == OPERANDS_CODE && i < count; i++)
        if (is_part_of_size(words[i]))
            return terminal_fail(
                "%s does not expect \"%s\". Write a size without spaces, as in 16x16, and give "
                "each of a kernel's arguments with --arg.",
                asked->chosen->name, words[i]);
    if (count > most)
        return terminal_fail("%s does not expect \"%s\". %s", asked->chosen->name, words[most],
                             kind == OPERANDS_CODE
                                 ? "Name one file, and give each of a kernel's arguments with --arg."
                             : kind == OPERANDS_VECTORS ? "Name one file, and any for the result with --output."
                                                        : "Write a size without spaces, as in 16x16.");
    if (kind == OPERANDS_VECTORS || kind == OPERANDS_ARRAYS)
        return add_data(asked, count ? words[0] : NULL);
    return !count || (kind == OPERANDS_CODE ? add_code(asked, words[0])
                                            : set_once(asked->fields, "extent", json_string(words[0])));
}

// The default scheme is always correct, so a check whose file was forgotten would pass.
static bool require_subject(const invocation *asked) {
    return asked->chosen->print != report_findings || asked->code_name ||
           json_object_get(asked->fields, "index") || json_object_get(asked->fields, "scheme") ||
           terminal_fail("Name what to check: a kernel's file, - for standard input, --index or --scheme.");
}

// Leaves `format` out only where the reply is to be printed as a table.
static bool choose_format(invocation *asked) {
    if (!strstr(asked->chosen->options, " format "))
        return true;
    const char *output = invocation_setting(asked, "output"), *format = NULL;
    bool is_json = invocation_setting(asked, "json"), is_diagram = invocation_setting(asked, "diagram");
    bool is_given = json_object_get(asked->fields, "format");
    if (is_json + is_diagram + is_given > 1)
        return terminal_fail("Give only one of --json, --diagram and --format.");
    if (is_given)
        return true;
    if (is_diagram)
        format = "diagram";
    else if (is_json || (output && input_is_named(output, ".json")))
        format = "json";
    else if (output && input_is_named(output, ".npy"))
        format = "npy";
    else if (!asked->chosen->tabulate || (output && input_is_named(output, ".csv")))
        format = "csv";
    return !format || set_once(asked->fields, "format", json_string(format));
}

bool invocation_parse(invocation *asked, const command *chosen, int count, char **words) {
    *asked =
        (invocation){chosen, terminal_need(json_object()), terminal_need(json_object()), .code_name = NULL};
    return parse_options(asked, count, words) &&
           (invocation_setting(asked, "help") || (parse_operands(asked, count - optind, words + optind) &&
                                                  require_subject(asked) && choose_format(asked)));
}

void invocation_free(invocation *asked) {
    json_decref(asked->fields);
    json_decref(asked->settings);
    input_free(&asked->data);
    free(asked->indices.data);
}
