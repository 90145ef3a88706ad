/* Picks the command, and runs it. */
#include "call.h"
#include "commands.h"
#include "console.h"
#include "usage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By default libgomp's idle threads spin for milliseconds, which on a busy machine keeps the working ones
 * from their processors. The priority puts this before libgomp's own constructor. */
__attribute__((constructor(101))) static void shorten_spinning(void)
{
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "2000", false);
}

static const command *command_named(const char *name)
{
    for (const command *const *next = commands; *next; next++)
        if (strcmp((*next)->name, name) == 0)
            return *next;
    console_say("synpack: \"%s\" is not a command; see `synpack --help`", name);
    exit(EXIT_WRONG_CALL);
}

static int run_command(int count, char **words)
{
    spk_error err = {0};
    call args;
    bool done = call_parse(&args, command_named(words[0]), count, words, &err);
    if (done) {
        args.job = console_job((int)argument_integer(&args, "threads", 0));
        done = call_check_outputs(&args, &err) && args.command->run(&args, &err);
    }
    free(args.arguments);
    return console_finish(done ? NULL : &err);
}

int main(int count, char **words)
{
    console_start();
    if (count < 2) {
        console_say("synpack: a command is missing; see `synpack --help`");
        return EXIT_WRONG_CALL;
    }
    bool wants_help = !strcmp(words[1], "--help") || !strcmp(words[1], "-h") || !strcmp(words[1], "help");
    if (wants_help && count > 2)
        print_command_help(command_named(words[2]));
    else if (wants_help)
        print_help(commands);
    else if (strcmp(words[1], "--version") == 0)
        printf("synpack %s\n", spk_version());
    else
        return run_command(count - 1, words + 1);
    return console_finish(NULL);
}
