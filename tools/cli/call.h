/* One call of a command: its words, parsed and checked. */
#ifndef CLI_CALL_H
#define CLI_CALL_H

#include "cli.h"

enum { EXIT_WRONG_CALL = 2 };

typedef struct argument {
    const cli_parameter *parameter;
    const char *text;
    uint64_t integer;
    double real;
} argument;

struct call {
    const command *command;
    argument *arguments; /* the caller's to free */
    size_t count;
    spk_job job;
};

/* words[0] is the command's name. Exits after --help, and on a wrong call. */
bool call_parse(call *args, const command *chosen, int count, char **words, spk_error *err);

/* Fails if an output of the call is this file. */
bool call_spares(const call *args, const char *input, spk_error *err);
/* Fails if an output is one of the call's inputs, or another of its outputs. */
bool call_check_outputs(const call *args, spk_error *err);

#endif
