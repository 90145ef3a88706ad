/* From a call's words to checked arguments, through getopt_long. */
#include "call.h"
#include "console.h"
#include "usage.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND_KEY = 1, FIRST_LONG_KEY = 256 };

void wrong_call(const call *args, const char *format, ...)
{
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    console_say("synpack %s: %s; see `synpack %s --help`", args->command->name, cause, args->command->name);
    exit(EXIT_WRONG_CALL);
}

const char *parse_integer(const char *text, uint64_t *value)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return errno ? NULL : end;
}

static const char *dashes(const cli_parameter *wanted)
{
    return wanted->operand ? "" : "--";
}

static uint64_t checked_integer(const call *args, const cli_parameter *wanted, const char *text)
{
    uint64_t value;
    const char *rest = parse_integer(text, &value);
    if (!rest || *rest || value < wanted->min || value > wanted->max)
        wrong_call(args, "%s%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                   dashes(wanted), wanted->name, wanted->min, wanted->max, text);
    return value;
}

static double checked_real(const call *args, const cli_parameter *wanted, const char *text)
{
    char *rest;
    double value = strtod(text, &rest);
    if (rest == text || *rest || !isfinite(value) || value < 0)
        wrong_call(args, "%s%s takes a number that is not negative, not \"%s\"", dashes(wanted), wanted->name,
                   text);
    if (wanted->max && value > (double)wanted->max)
        wrong_call(args, "%s%s is at most %" PRIu64 ", not %s", dashes(wanted), wanted->name, wanted->max,
                   text);
    return value;
}

static uint64_t checked_choice(const call *args, const cli_parameter *wanted, const char *text)
{
    for (uint64_t i = 0; wanted->choices[i]; i++)
        if (strcmp(wanted->choices[i], text) == 0)
            return i;
    wrong_call(args, "%s%s takes one of %s, not \"%s\"", dashes(wanted), wanted->name,
               value_label(wanted).text, text);
}

static void add_argument(call *args, const cli_parameter *wanted, const char *text)
{
    if (!wanted->repeats && argument_given(args, wanted->name))
        wrong_call(args, "--%s is given twice", wanted->name);
    argument added = {.parameter = wanted, .text = text ? text : ""};
    if (wanted->kind == INTEGER)
        added.integer = checked_integer(args, wanted, added.text);
    else if (wanted->kind == REAL)
        added.real = checked_real(args, wanted, added.text);
    else if (wanted->kind == CHOICE)
        added.integer = checked_choice(args, wanted, added.text);
    else if ((wanted->kind == INPUT_FILE || wanted->kind == OUTPUT_FILE) && !*added.text)
        wrong_call(args, "%s%s is empty", dashes(wanted), wanted->name);
    else if ((wanted->kind == INPUT_FILE || wanted->kind == OUTPUT_FILE) && strcmp(added.text, "-") == 0)
        added.text = wanted->kind == INPUT_FILE ? "/dev/stdin" : "/dev/stdout";
    args->arguments[args->count++] = added;
}

static void add_operand(call *args, const char *text)
{
    for (const cli_parameter *wanted = args->command->parameters; wanted->name; wanted++) {
        if (wanted->operand && !argument_given(args, wanted->name)) {
            add_argument(args, wanted, text);
            return;
        }
    }
    wrong_call(args, "unexpected argument \"%s\"", text);
}

static void check_complete(const call *args)
{
    for (const cli_parameter *wanted = args->command->parameters; wanted->name; wanted++)
        if ((wanted->operand || wanted->required) && !argument_given(args, wanted->name))
            wrong_call(args, "%s is missing", parameter_label(wanted).text);
}

static int getopt_key(const command *owner, const cli_parameter *option)
{
    return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - owner->parameters);
}

static void add_option(call *args, int key, const char *text)
{
    for (const cli_parameter *option = args->command->parameters; option->name; option++)
        if (!option->operand && key == getopt_key(args->command, option))
            add_argument(args, option, text);
}

/* Both lists start as zeros. The first two letters ask for operands in their order, and for no messages. */
static void list_getopt_options(const command *owner, struct option *names, char *letters)
{
    letters = stpcpy(letters, "-:h");
    *names++ = (struct option){.name = "help", .val = 'h'};
    for (const cli_parameter *option = owner->parameters; option->name; option++) {
        if (option->operand)
            continue;
        bool has_value = option->kind != FLAG;
        *names++ =
            (struct option){.name = option->name, .has_arg = has_value, .val = getopt_key(owner, option)};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && has_value)
            *letters++ = ':';
    }
}

static void take_words(call *args, int count, char **words, const struct option *names, const char *letters)
{
    for (int word = optind, key; (key = getopt_long(count, words, letters, names, NULL)) != -1;
         word = optind) {
        if (key == 'h') {
            print_command_help(args->command);
            exit(console_finish(NULL));
        }
        if (key == '?')
            wrong_call(args, "\"%s\" is not an option", words[word]);
        if (key == ':')
            wrong_call(args, "%s needs a value", words[word]);
        if (key == OPERAND_KEY)
            add_operand(args, optarg);
        else
            add_option(args, key, optarg);
    }
    while (optind < count) /* what follows "--" */
        add_operand(args, words[optind++]);
    check_complete(args);
}

bool call_parse(call *args, const command *chosen, int count, char **words, spk_error *err)
{
    size_t parameter_count = 0;
    while (chosen->parameters[parameter_count].name)
        parameter_count++;
    /* One word can hold several flags, but each only once. */
    *args = (call){.command = chosen, .arguments = calloc(count + parameter_count, sizeof(argument))};
    struct option *names = calloc(parameter_count + 2, sizeof *names);
    char *letters = calloc(parameter_count + 2, 2);
    bool has_room = args->arguments && names && letters;
    if (has_room) {
        list_getopt_options(chosen, names, letters);
        take_words(args, count, words, names, letters);
    }
    free(names);
    free(letters);
    return has_room || fail(err, SPK_NO_MEMORY, "out of memory");
}
