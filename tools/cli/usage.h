/* Commands and parameters in words, for --help, errors and the man page. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "cli.h"

typedef struct label {
    char text[160];
} label;

/* "N", or "hard|soft". */
label value_label(const cli_parameter *described);
/* "-o, --output IMAGE", or an operand's name. */
label parameter_label(const cli_parameter *described);
/* "NETWORK -o IMAGE [OPTION...]" */
label synopsis(const command *described);

/* The list ends with NULL. */
void print_help(const command *const *commands);
void print_command_help(const command *described);

#endif
