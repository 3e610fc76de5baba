// gridlens: the command line. It sends one request, and prints the reply.
#include "help.h"
#include "output.h"
#include "refusal.h"
#include "report.h"
#include "terminal.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

// A check passes only if the server says so.
static exit_status status_of(const invocation *asked, const json_t *document) {
    const char *verdict = json_string_value(json_object_get(document, "verdict"));
    if (asked->chosen->print != report_findings || (verdict && strcmp(verdict, "ok") == 0))
        return STATUS_OK;
    return !verdict ? STATUS_FAILURE : strcmp(verdict, "faulty") == 0 ? STATUS_FAULTY : STATUS_INCOMPLETE;
}

static exit_status print_reply(const invocation *asked, const transfer_reply *reply) {
    json_t *document = json_loadb(reply->body.data, reply->body.length, JSON_ALLOW_NUL, NULL);
    bool is_answer = reply->status == 200 && json_is_object(document),
         wants_json = invocation_setting(asked, "json");
    bool ok = is_answer && output_open(invocation_setting(asked, "output"));
    exit_status status = ok ? status_of(asked, document) : STATUS_FAILURE;
    if (!is_answer)
        refusal_print(asked, reply->status, document);
    if (wants_json && document && (ok || !is_answer))
        fwrite(reply->body.data, 1, reply->body.length, stdout);
    else if (ok)
        asked->chosen->print(asked, document);
    json_decref(document);
    return status;
}

static exit_status print_table(const invocation *asked, const transfer_reply *reply) {
    table shown = {0};
    bool is_answer = asked->chosen->tabulate(reply->body.data, &shown);
    bool ok = is_answer && output_open(invocation_setting(asked, "output"));
    if (!is_answer)
        refusal_print(asked, reply->status, NULL);
    if (ok)
        table_print(&shown);
    table_free(&shown);
    return ok ? STATUS_OK : STATUS_FAILURE;
}

static exit_status ask(const invocation *asked) {
    bool is_table = asked->chosen->tabulate && !json_object_get(asked->fields, "format") &&
                    !invocation_setting(asked, "json");
    bool is_streamed = !asked->chosen->print && !is_table;
    transfer_reply reply = {0};
    exit_status status = STATUS_FAILURE;
    if (transfer_run(asked, is_streamed, &reply))
        status = reply.status != 200 || asked->chosen->print ? print_reply(asked, &reply)
                 : is_table                                  ? print_table(asked, &reply)
                                                             : STATUS_OK;
    free(reply.body.data);
    return status;
}

static exit_status run_command(const command *chosen, int count, char **words) {
    invocation asked;
    exit_status status = invocation_parse(&asked, chosen, count, words) ? STATUS_OK : STATUS_FAILURE;
    if (status == STATUS_OK && invocation_setting(&asked, "help"))
        help_command(chosen);
    else if (status == STATUS_OK)
        status = ask(&asked);
    invocation_free(&asked);
    return status;
}

static exit_status dispatch(int count, char **words) {
    const char *name = count > 0 ? words[0] : "";
    for (const command *each = all_commands; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return run_command(each, count, words);
    if (strcmp(name, "help") == 0 && count == 2)
        return dispatch(2, (char *[]){words[1], (char[]){"--help"}, NULL});
    if (strcmp(name, "generate") == 0)
        return help_generate(count == 2 ? words[1] : "") ? STATUS_OK : STATUS_FAILURE;
    if (strcmp(name, "--version") == 0) {
        puts("gridlens " GRIDLENS_VERSION);
        return STATUS_OK;
    }
    bool is_asked = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (!is_asked && count > 0)
        terminal_fail("\"%s\" is not a command.%s", name, *name == '-' ? " The command comes first." : "");
    help_overview(is_asked ? stdout : stderr);
    return is_asked ? STATUS_OK : STATUS_FAILURE;
}

int main(int count, char **words) {
    exit_status status = dispatch(count - 1, words + 1);
    return (int)(output_finish() ? status : STATUS_FAILURE);
}
