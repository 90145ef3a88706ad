#include "usage.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

__attribute__((format(printf, 2, 3))) static void append(label *to, const char *format, ...)
{
    size_t used = strlen(to->text);
    va_list values;
    va_start(values, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, values);
    va_end(values);
}

label value_label(const cli_parameter *described)
{
    label result = {""};
    if (described->kind == CHOICE)
        for (const char *const *choice = described->choices; *choice; choice++)
            append(&result, "%s%s", choice == described->choices ? "" : "|", *choice);
    else if (described->value)
        append(&result, "%s", described->value);
    return result;
}

label parameter_label(const cli_parameter *described)
{
    label result = {""};
    if (described->letter)
        append(&result, "-%c, ", described->letter);
    append(&result, "%s%s", described->operand ? "" : "--", described->name);
    if (!described->operand && described->kind != FLAG)
        append(&result, " %s", value_label(described).text);
    return result;
}

label synopsis(const command *described)
{
    label result = {""};
    for (const cli_parameter *next = described->parameters; next->name; next++) {
        if (next->operand)
            append(&result, "%s ", next->name);
        else if (next->required && next->letter)
            append(&result, "-%c %s ", next->letter, value_label(next).text);
        else if (next->required)
            append(&result, "%s ", parameter_label(next).text);
    }
    append(&result, "[OPTION...]");
    return result;
}

/* The cursor stands at column indent. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text; text += strspn(text, " \n")) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

static void print_row(const char *term, const char *meaning, int column)
{
    int width = printf("  %s", term);
    if (width + 2 > column) {
        putchar('\n');
        width = 0;
    }
    printf("%*s", column - width, "");
    print_wrapped(meaning, column);
}

void print_help(const command *const *commands)
{
    puts("Usage: synpack COMMAND [ARGUMENT...]\n\n"
         "Compresses a spiking network's synapses and maps it onto Loihi-style cores.\n");
    for (const command *const *next = commands; *next; next++)
        print_row((*next)->name, (*next)->summary, 12);
    puts("\n`synpack COMMAND --help` explains a command; `synpack --version` prints the version.\n\n"
         "Example:\n  synpack map net.json -o net.spk");
}

void print_command_help(const command *described)
{
    printf("Usage: synpack %s %s\n\n", described->name, synopsis(described).text);
    print_wrapped(described->description, 0);
    putchar('\n');
    for (const cli_parameter *next = described->parameters; next->name; next++)
        print_row(parameter_label(next).text, next->help, HELP_COLUMN);
    print_row("-h, --help", "show this help", HELP_COLUMN);
    puts("\nExample:");
    for (const char *line = described->example; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}
