#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli.h"

/* In the order of --help. Ends with NULL. */
extern const command *const commands[];

#endif
