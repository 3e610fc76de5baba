#include "output.h"

#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool output_open(const char *path) {
    if (!path || strcmp(path, "-") == 0)
        return true;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    bool ok = (descriptor >= 0 && dup2(descriptor, STDOUT_FILENO) >= 0) ||
              terminal_fail("Cannot write %s: %s.", path, strerror(errno));
    if (descriptor > STDOUT_FILENO)
        close(descriptor);
    return ok;
}

bool output_finish(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           terminal_fail("Cannot write the result: %s.", strerror(errno));
}
