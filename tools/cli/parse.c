/* From a call's words to checked arguments, through argp. */
#include "call.h"
#include "console.h"
#include "usage.h"

#include <argp.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_KEY = 256 };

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

static const char *dashes(const parameter *wanted)
{
    return wanted->operand ? "" : "--";
}

static uint64_t checked_integer(const call *args, const parameter *wanted, const char *text)
{
    uint64_t value;
    const char *rest = parse_integer(text, &value);
    if (!rest || *rest || value < wanted->min || value > wanted->max)
        wrong_call(args, "%s%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                   dashes(wanted), wanted->name, wanted->min, wanted->max, text);
    return value;
}

static double checked_real(const call *args, const parameter *wanted, const char *text)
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

static uint64_t checked_choice(const call *args, const parameter *wanted, const char *text)
{
    for (uint64_t i = 0; wanted->choices[i]; i++)
        if (strcmp(wanted->choices[i], text) == 0)
            return i;
    wrong_call(args, "%s%s takes one of %s, not \"%s\"", dashes(wanted), wanted->name,
               value_label(wanted).text, text);
}

static void add_argument(call *args, const parameter *wanted, const char *text)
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
    args->arguments[args->count++] = added;
}

static void add_operand(call *args, const char *text)
{
    for (const parameter *wanted = args->command->parameters; wanted->name; wanted++) {
        if (wanted->operand && !argument_given(args, wanted->name)) {
            add_argument(args, wanted, text);
            return;
        }
    }
    wrong_call(args, "unexpected argument \"%s\"", text);
}

static void check_complete(const call *args)
{
    for (const parameter *wanted = args->command->parameters; wanted->name; wanted++)
        if ((wanted->operand || wanted->required) && !argument_given(args, wanted->name))
            wrong_call(args, "%s is missing", parameter_label(wanted).text);
}

static int key_of(const command *owner, const parameter *option)
{
    return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - owner->parameters);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature */
static error_t take_word(int key, char *text, struct argp_state *state)
{
    call *args = state->input;
    if (key == 'h') {
        print_command_help(args->command);
        exit(console_finish(NULL));
    }
    if (key == ARGP_KEY_ARG) {
        add_operand(args, text);
        return 0;
    }
    for (const parameter *option = args->command->parameters; option->name; option++) {
        if (!option->operand && key == key_of(args->command, option)) {
            add_argument(args, option, text);
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

static struct argp_option *list_options(const command *owner, size_t parameter_count)
{
    struct argp_option *options = calloc(parameter_count + 2, sizeof *options), *next = options;
    if (!options)
        return NULL;
    for (const parameter *option = owner->parameters; option->name; option++)
        if (!option->operand)
            *next++ = (struct argp_option){
                .name = option->name, .key = key_of(owner, option), .arg = option->kind == FLAG ? NULL : ""};
    *next = (struct argp_option){.name = "help", .key = 'h'};
    return options;
}

bool call_parse(call *args, const command *chosen, int count, char **words, spk_error *err)
{
    size_t parameter_count = 0;
    while (chosen->parameters[parameter_count].name)
        parameter_count++;
    /* One word can hold several flags, but each only once. */
    *args = (call){.command = chosen, .arguments = calloc(count + parameter_count, sizeof(argument))};
    struct argp_option *options = list_options(chosen, parameter_count);

    char program[64], *name = words[0];
    snprintf(program, sizeof program, "synpack %s", chosen->name);
    words[0] = program;
    argp_err_exit_status = EXIT_WRONG_CALL;
    struct argp parser = {.options = options, .parser = take_word};
    bool parsed = args->arguments && options && !argp_parse(&parser, count, words, ARGP_NO_HELP, NULL, args);
    words[0] = name;
    free(options);
    if (!parsed)
        return fail(err, SPK_NO_MEMORY, "out of memory");
    check_complete(args);
    return true;
}
