#include "commands.h"

#include "listing.h"
#include "report.h"

#include <string.h>

#define EVERYWHERE " json output url ca-file retries help "
#define SUBJECT " grid block scheme extent pitch index code param source kernel arg shared-bytes backend "

const option_row all_options[] = {
    {"grid", 'g', VALUE_FIELD, "SIZE", "blocks in the launch, such as 64 or 8,8"},
    {"block", 'b', VALUE_FIELD, "SIZE", "threads in a block, such as 256 or 16x16"},
    {"scheme", 0, VALUE_FIELD, "global|block_major|thread_major|block", "how a thread gets its index"},
    {"extent", 0, VALUE_FIELD, "SIZE", "the data's size, if it is smaller than the launch"},
    {"pitch", 0, VALUE_FIELD, "N", "elements from one row to the next"},
    {"index", 'i', VALUE_FIELD, "EXPRESSION", "a formula for the index, in CUDA C++"},
    {"code", 0, VALUE_FIELD, "STATEMENTS", "statements before the formula"},
    {"param", 'p', VALUE_PARAMETER, "NAME=N", "an integer for the formula; may be repeated"},
    {"source", 0, VALUE_CODE_FILE, "FILE", "a kernel in CUDA C++, or PTX if the name ends in .ptx"},
    {"kernel", 'k', VALUE_FIELD, "NAME", "which of the file's kernels, such as 'flip<1>'"},
    {"arg", 'a', VALUE_ARGUMENT, "VALUE",
     "the kernel's next argument: a number, a buffer as NAME:LENGTH, or JSON"},
    {"shared-bytes", 0, VALUE_FIELD, "N", "dynamic shared memory for each block"},
    {"buffer", 0, VALUE_FIELD, "NAME", "which of the kernel's buffers"},
    {"size", 0, VALUE_FIELD, "N", "the length of the array that a scheme or formula indexes"},
    {"expect", 0, VALUE_FIELD, "one_to_one|unique|in_bounds", "what is an error besides leaving a buffer"},
    {"space", 0, VALUE_FIELD, "global|shared", "where the array of a scheme or formula lives"},
    {"element-bytes", 0, VALUE_FIELD, "1|2|4|8|16", "the size of its elements"},
    {"from-block", 0, VALUE_FIELD, "POSITION", "also say whether this block has each index"},
    {"columns", 0, VALUE_FIELD, "NAMES",
     "the columns, with commas between; those of a CSV file also by number"},
    {"decimal", 0, VALUE_SETTING, "point|comma", "the decimal mark of a CSV file that leaves it in doubt"},
    {"header", 0, VALUE_SETTING, "yes|no", "whether a CSV file's first row of numbers is its header"},
    {"offset", 0, VALUE_FIELD, "N", "the first row"},
    {"limit", 0, VALUE_FIELD, "N", "the most rows"},
    {"diagram", 0, VALUE_SETTING, NULL, "draw the indices in place, with block borders"},
    {"format", 0, VALUE_FIELD, "csv|npy|json", "the reply's format; by default that of --output's name"},
    {"ord", 0, VALUE_FIELD, "1|2|inf", "which norm"},
    {"dtype", 0, VALUE_FIELD, "float64|float32", "the precision"},
    {"count", 0, VALUE_FIELD, "N", "how many vectors to time"},
    {"arch", 0, VALUE_FIELD, "ARCH", "a compute capability, such as sm_86"},
    {"registers", 0, VALUE_FIELD, "N", "registers of one thread"},
    {"ptx", 0, VALUE_SETTING, NULL, "print the PTX"},
    {"backend", 0, VALUE_FIELD, "auto|gpu|cpu", "where the server computes"},
    {"json", 0, VALUE_SETTING, NULL, "print the server's JSON, also for a refusal"},
    {"output", 'o', VALUE_SETTING, "FILE", "write the result to a file"},
    {"url", 0, VALUE_SETTING, "URL", "the server, or unix:PATH; by default GRIDLENS_URL, or " DEFAULT_URL},
    {"ca-file", 0, VALUE_SETTING, "FILE", "certificates to trust for https; by default GRIDLENS_CA_FILE"},
    {"retries", 0, VALUE_SETTING, "N", "how often to try again when the server is busy; by default 3"},
    {"help", 'h', VALUE_SETTING, NULL, "print this help"},
    {0}};

const command all_commands[] = {
    {"map", "/v1/map", false, OPERANDS_CODE, "[FILE]", "List the index that each thread gets",
     "--grid 2,2 --block 4,2 --diagram", SUBJECT "buffer columns offset limit diagram format ",
     .tabulate = listing_of_columns},
    {"locate", "/v1/locate", false, OPERANDS_INDICES, "INDEX...", "Find the threads that have an index",
     "--grid 2,2 --block 4,4 36", SUBJECT "buffer from-block format ", .tabulate = listing_of_owners},
    {"check", "/v1/check", false, OPERANDS_CODE, "[FILE]",
     "Check indexing for overruns, collisions, races and gaps",
     "scale.cu --grid 4 --block 256 --arg x:1000 --arg 1000", SUBJECT "size expect ", .print = report_findings},
    {"access", "/v1/access", false, OPERANDS_CODE, "[FILE]", "Count each line's sectors and bank conflicts",
     "--grid 4 --block 256 --index 'threadIdx.x * 2'", SUBJECT "space element-bytes ", .print = report_sites},
    {"plan", "/v1/plan", false, OPERANDS_EXTENT, "EXTENT", "Choose a launch and index code for some data",
     "1920x1080", " extent block registers shared-bytes arch ", .print = report_plan},
    {"inspect", "/v1/inspect", false, OPERANDS_CODE, "FILE", "Show kernels' registers, memory and occupancy",
     "scale.cu --arch sm_86", " source kernel block shared-bytes arch ptx ", .print = report_kernels},
    {"norm", "/v1/norm", false, OPERANDS_VECTORS, "[FILE]",
     "Take the norm of each vector in a .npy, JSON or CSV file", "points.npy --output norms.npy",
     " columns decimal header format ord dtype backend ", .print = NULL},
    {"gather", "/v1/gather", false, OPERANDS_ARRAYS, "[FILE]",
     "Gather through shared memory, from JSON with indices and values", "arrays.json --grid 2 --block 2",
     " grid block extent backend ", .tabulate = listing_of_gather},
    {"probe", "/v1/probe", false, OPERANDS_NONE, "", "Read each thread's special registers on a GPU",
     "--grid 2 --block 64 --limit 8", " grid block offset limit ", .tabulate = listing_of_columns},
    {"compare", "/v1/norm/compare", false, OPERANDS_NONE, "", "Time the ways to load 3-vectors on a GPU",
     "--dtype float32", " count dtype ", .print = report_variants},
    {"devices", "/v1/devices", true, OPERANDS_NONE, "", "Show the server's GPUs and limits", "", "",
     .print = report_devices},
    {"health", "/healthz", true, OPERANDS_NONE, "", "Ask whether the server is up", "", "",
     .print = report_status},
    {"ready", "/readyz", true, OPERANDS_NONE, "", "Ask whether the server can take work", "", "",
     .print = report_status},
    {"metrics", "/metrics", true, OPERANDS_NONE, "", "Print the server's metrics", "", "", .print = NULL},
    {"openapi", "/openapi.json", true, OPERANDS_NONE, "", "Print the server's OpenAPI document", "", "",
     .print = NULL},
    {0}};

bool command_takes(const command *chosen, const option_row *option) {
    char word[32];
    snprintf(word, sizeof word, " %s ", option->name);
    return !chosen || strstr(chosen->options, word) || strstr(EVERYWHERE, word);
}
