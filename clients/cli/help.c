#include "help.h"

#include "terminal.h"

#include <string.h>

// Each of these names its row `each` or `option`.
#define EACH_COMMAND() for (const command *each = all_commands; each->name; each++)
#define EACH_OPTION(chosen)                                                                                    \
    for (const option_row *option = all_options; option->name; option++)                                       \
        if (command_takes(chosen, option))

static const char statuses[] = "0 ok; 1 a check found a fault; 2 the command failed; 3 a check is incomplete.";
static const char environment[] =
    "GRIDLENS_URL names the server, and GRIDLENS_TOKEN holds its token if it needs one.";

void help_overview(FILE *out) {
    fputs("Usage: gridlens COMMAND [OPTION]...\nAsks a gridlens server about CUDA launches, kernels and "
          "vectors.\n\n",
          out);
    EACH_COMMAND()
    fprintf(out, "  %-9s %s\n", each->name, each->summary);
    fprintf(out,
            "  generate  Print the man page or a shell's completion: man, bash, zsh or fish\n\n"
            "`gridlens COMMAND --help` lists a command's options. A FILE of - is standard input.\n%s\nExit "
            "status: %s\n",
            environment, statuses);
}

void help_command(const command *chosen) {
    enum { HELP_COLUMN = 28 };
    printf("Usage: gridlens %s [OPTION]... %s\n%s.\n\n", chosen->name, chosen->operand_help, chosen->summary);
    EACH_OPTION(chosen) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->placeholder ? option->placeholder : "");
        bool fits = width < HELP_COLUMN;
        printf("%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? width : 0), "", option->help);
    }
    printf("\nExample: gridlens %s %s\n", chosen->name, chosen->example);
}

static void put_replacing(const char *text, char unwanted, const char *replacement) {
    for (; *text; text++)
        *text == unwanted ? fputs(replacement, stdout) : putchar(*text);
}

static void put_option_names(const command *chosen, const char *dashes) {
    EACH_OPTION(chosen) {
        printf(" %s", dashes);
        put_replacing(option->name, '-', dashes[0] == '\\' ? "\\-" : "-");
    }
}

static void generate_man(void) {
    puts(".TH GRIDLENS 1 \"\" \"gridlens " GRIDLENS_VERSION "\"\n.nh\n.ad l\n.SH NAME\n"
         "gridlens \\- map, check and explain CUDA launches, and take norms\n.SH SYNOPSIS\n"
         ".B gridlens\n.IR COMMAND \" [\" OPTION \"]... [\" OPERAND ]...\n.SH DESCRIPTION\n"
         "Each command sends one request to a gridlensd server. A launch's subject is a scheme, a formula or a "
         "file\n"
         "with a kernel. Findings are printed as a compiler prints its errors. A FILE of \\- is standard "
         "input.\n.SH COMMANDS");
    EACH_COMMAND() {
        printf(".TP\n\\fB%s\\fR %s\n%s.\n.br\nOptions:", each->name, each->operand_help, each->summary);
        put_option_names(each, "\\-\\-");
        printf("\n.br\nExample: gridlens %s ", each->name);
        put_replacing(each->example, '-', "\\-");
        putchar('\n');
    }
    puts(".TP\n\\fBgenerate\\fR man|bash|zsh|fish\nPrint this page or a shell's completion.\n.SH OPTIONS");
    EACH_OPTION(NULL) {
        printf(".TP\n\\fB");
        if (option->letter)
            printf("\\-%c, ", option->letter);
        printf("\\-\\-");
        put_replacing(option->name, '-', "\\-");
        printf("\\fR \\fI%s\\fR\n%s\n", option->placeholder ? option->placeholder : "", option->help);
    }
    printf(".SH ENVIRONMENT\n%s\n.SH EXIT STATUS\n%s\n", environment, statuses);
}

static bool has_choices(const option_row *option) {
    return option->placeholder && strchr(option->placeholder, '|');
}

static void generate_bash(void) {
    printf("_gridlens() {\n  local typed=${COMP_WORDS[COMP_CWORD]} words=\n  if ((COMP_CWORD == 1)); then\n    "
           "words='generate");
    EACH_COMMAND()
    printf(" %s", each->name);
    puts("'\n  elif [[ $typed == -* ]]; then\n    case ${COMP_WORDS[1]} in");
    EACH_COMMAND() {
        printf("    %s) words='", each->name);
        put_option_names(each, "--");
        puts("' ;;");
    }
    puts("    esac\n  else\n    case ${COMP_WORDS[COMP_CWORD - 1]} in\n    generate) words='man bash zsh fish' "
         ";;");
    EACH_OPTION(NULL) {
        if (!has_choices(option))
            continue;
        printf("    --%s) words='", option->name);
        put_replacing(option->placeholder, '|', " ");
        puts("' ;;");
    }
    puts("    esac\n  fi\n  COMPREPLY=($(compgen -W \"$words\" -- \"$typed\"))\n}\ncomplete -o default -F "
         "_gridlens gridlens");
}

static void generate_zsh(void) {
    printf("#compdef gridlens\nif ((CURRENT == 2)); then\n  _values command generate");
    EACH_COMMAND()
    printf(" \"%s[%s]\"", each->name, each->summary);
    puts("\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\ngenerate) _values kind man bash zsh "
         "fish ;;");
    EACH_COMMAND() {
        printf("%s) _arguments", each->name);
        EACH_OPTION(each) {
            printf(" \\\n  \"*--%s[%s]%s", option->name, option->help, option->placeholder ? ":value:" : "");
            if (has_choices(option)) {
                putchar('(');
                put_replacing(option->placeholder, '|', " ");
            }
            printf("%s\"", has_choices(option) ? ")" : option->placeholder ? "_files" : "");
        }
        puts(" '*:file:_files' ;;");
    }
    puts("esac");
}

static void generate_fish(void) {
    EACH_COMMAND() {
        printf("complete -c gridlens -f -n __fish_use_subcommand -a %s -d \"%s\"\n", each->name, each->summary);
        EACH_OPTION(each) {
            printf("complete -c gridlens -n '__fish_seen_subcommand_from %s' -l %s -d \"%s\"", each->name,
                   option->name, option->help);
            if (has_choices(option)) {
                printf(" -xa '");
                put_replacing(option->placeholder, '|', " ");
            }
            puts(has_choices(option) ? "'" : option->placeholder ? " -r" : "");
        }
    }
}

bool help_generate(const char *kind) {
    static const struct {
        const char *name;
        void (*generate)(void);
    } kinds[] = {
        {"man", generate_man}, {"bash", generate_bash}, {"zsh", generate_zsh}, {"fish", generate_fish}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kinds[i].name, kind) == 0) {
            kinds[i].generate();
            return true;
        }
    }
    return terminal_fail("generate takes one of man, bash, zsh and fish.");
}
