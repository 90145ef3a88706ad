/* Each command is defined in NAME_command.c. */
#include "commands.h"

/* clang-format off */
#define EACH_COMMAND(X) \
    X(map) \
    X(trade) \
    X(verify) \
    X(dump) \
    X(trace) \
    X(report) \
    X(run) \
    X(eval) \
    X(convert) \
    X(export) \
    X(encode) \
    X(chip) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const command name##_command;
#define LIST(name) &name##_command,

EACH_COMMAND(DECLARE)

const command *const commands[] = {EACH_COMMAND(LIST) NULL};
