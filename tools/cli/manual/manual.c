/* Run by the build: writes the man page and the completion for bash from the table of commands. */
#include "../commands.h"
#include "../usage.h"

#include <stdio.h>
#include <stdlib.h>

static void write_roff(FILE *out, const char *before, const char *text)
{
    fprintf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else
            fputc(*text, out);
    }
    fputc('\n', out);
}

static void write_man_section(FILE *out, const command *described)
{
    fprintf(out, ".SS synpack %s ", described->name);
    write_roff(out, "", synopsis(described).text);
    write_roff(out, "", described->description);
    for (const cli_parameter *next = described->parameters; next->name; next++) {
        write_roff(out, ".TP\n.B ", parameter_label(next).text);
        write_roff(out, "", next->help);
    }
    write_roff(out, ".PP\nExample:\n.RS\n.EX\n", described->example);
    fputs(".EE\n.RE\n", out);
}

static void write_man_page(FILE *out)
{
    fprintf(out, ".TH SYNPACK 1 \"\" \"synpack %s\"\n", spk_version());
    fputs(".SH NAME\nsynpack \\- compress a spiking network's synapses and map it onto Loihi-style cores\n"
          ".SH SYNOPSIS\n.B synpack\n.I COMMAND\n.RI [ ARGUMENT ...]\n"
          ".SH DESCRIPTION\nResults go to standard output; errors and progress go to standard error.\n"
          "An output file is replaced only once it is whole.\n"
          ".SH COMMANDS\n",
          out);
    for (const command *const *next = commands; *next; next++)
        write_man_section(out, *next);
    fputs(".SH EXIT STATUS\n.TP\n.B 0\nDone.\n"
          ".TP\n.B 1\nBad input, no fit, a failed verification, or an output that could not be written.\n"
          ".TP\n.B 2\nA wrong call.\n",
          out);
}

static void write_value_completion(FILE *out, const command *owner, const cli_parameter *option)
{
    fprintf(out, "    %s:--%s", owner->name, option->name);
    if (option->letter)
        fprintf(out, " | %s:-%c", owner->name, option->letter);
    fputs(") ", out);
    if (option->kind == INPUT_FILE || option->kind == OUTPUT_FILE) {
        fputs("return ;;\n", out);
        return;
    }
    fputs("words='", out);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        fprintf(out, " %s", *choice);
    fputs("' ;;\n", out);
}

/* A plain `return` leaves the word to the shell, which offers file names. */
static void write_completion(FILE *out)
{
    fputs("_synpack() {\n    local words\n    case ${COMP_WORDS[1]}:$3 in\n", out);
    for (const command *const *next = commands; *next; next++) {
        for (const cli_parameter *option = (*next)->parameters; option->name; option++)
            if (!option->operand && option->kind != FLAG)
                write_value_completion(out, *next, option);
    }
    fputs("    *:\"$1\" | help:help) words='--help --version", out);
    for (const command *const *next = commands; *next; next++)
        fprintf(out, " %s", (*next)->name);
    fputs("' ;;\n", out);
    for (const command *const *next = commands; *next; next++) {
        fprintf(out, "    %s:*) [[ $2 == -* ]] || return; words='--help", (*next)->name);
        for (const cli_parameter *option = (*next)->parameters; option->name; option++)
            if (!option->operand)
                fprintf(out, " --%s", option->name);
        fputs("' ;;\n", out);
    }
    fputs("    esac\n    compopt +o default 2>/dev/null\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
          "complete -o default -F _synpack synpack\n",
          out);
}

static bool write_file(const char *path, void (*write)(FILE *))
{
    FILE *out = fopen(path, "w");
    if (out)
        write(out);
    if (out && fclose(out) == 0)
        return true;
    perror(path);
    return false;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: synpack_manual MAN_PAGE COMPLETION\n", stderr);
        return EXIT_FAILURE;
    }
    return write_file(words[1], write_man_page) && write_file(words[2], write_completion) ? EXIT_SUCCESS
                                                                                          : EXIT_FAILURE;
}
