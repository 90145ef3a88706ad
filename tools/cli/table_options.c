#include "table_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the order of their enums, after the default. */
const char *const matrix_choices[] = {"rows", "columns", NULL};
const char *const header_choices[] = {"yes", "no", NULL};
const char *const decimal_choices[] = {"point", "comma", NULL};

static const char *const list_options[] = {"columns", "ignore", "inhibitory", "undirected",
                                           "only",    "neuron", NULL};

/* Room for every list, and for a copy of its text to cut up. */
typedef struct parser {
    const call *args;
    spk_setting *settings;
    char **words;
    char *text;
} parser;

static char *copy_argument(parser *p, const char *option)
{
    const char *text = argument_text(p->args, option);
    char *copy = text ? p->text : NULL;
    if (text)
        p->text = stpcpy(copy, text) + 1;
    return copy;
}

static char *trimmed(char *word)
{
    word += strspn(word, " ");
    for (size_t length = strlen(word); length && word[length - 1] == ' ';)
        word[--length] = '\0';
    return word;
}

/* The list ends with NULL. */
static char **split_list(parser *p, char *text)
{
    char **list = p->words;
    while (text)
        *p->words++ = trimmed(strsep(&text, ","));
    p->words++;
    return list;
}

/* Leaves the name in the word, and returns the value. */
static char *split_pair(const parser *p, const char *option, const char *form, char *word)
{
    char *sign = strchr(word, '=');
    if (!sign || sign == word || !sign[1])
        wrong_call(p->args, "--%s takes %s, not \"%s\"", option, form, word);
    *sign = '\0';
    trimmed(word);
    return trimmed(sign + 1);
}

static void parse_columns(parser *p, spk_table_options *options)
{
    const struct {
        const char *name, **column;
    } roles[] = {{"source", &options->source},        {"target", &options->target},
                 {"weight", &options->weight},        {"delay", &options->delay},
                 {"neuron", &options->neuron_column}, {0}};
    for (char **word = split_list(p, copy_argument(p, "columns")); *word; word++) {
        const char *column = split_pair(p, "columns", "ROLE=COLUMN", *word);
        size_t role = 0;
        while (roles[role].name && strcmp(roles[role].name, *word) != 0)
            role++;
        if (!roles[role].name || *roles[role].column)
            wrong_call(p->args,
                       "--columns takes each of source, target, weight, delay and neuron once, not \"%s\"",
                       *word);
        *roles[role].column = column;
    }
}

static spk_row_choice parse_choice(parser *p, const char *option, bool may_be_all)
{
    char *column = copy_argument(p, option);
    if (!column || (may_be_all && strcmp(column, "*") == 0))
        return (spk_row_choice){.column = column};
    return (spk_row_choice){column,
                            (const char *const *)split_list(p, split_pair(p, option, "COLUMN=A,B", column))};
}

static const spk_setting *parse_settings(parser *p)
{
    spk_setting *setting = p->settings;
    for (char **word = split_list(p, copy_argument(p, "neuron")); *word; word++, setting++) {
        char *value = split_pair(p, "neuron", "KEY=N", *word), *end;
        *setting = (spk_setting){*word, strtod(value, &end)};
        if (end == value || *end || !isfinite(setting->value))
            wrong_call(p->args, "--neuron takes a number for %s, not \"%s\"", *word, value);
    }
    return setting > p->settings ? p->settings : NULL;
}

void *parse_table_options(const call *args, spk_table_options *options)
{
    size_t most = 0; /* of characters, and so of words */
    for (const char *const *option = list_options; *option; option++)
        most += 2 + (argument_given(args, *option) ? strlen(argument_text(args, *option)) : 0);
    parser p = {.args = args, .settings = calloc(most, sizeof *p.settings + sizeof *p.words + 1)};
    if (!p.settings)
        return NULL;
    p.words = (char **)(p.settings + most);
    p.text = (char *)(p.words + most);
    *options = (spk_table_options){
        .matrix = (spk_matrix)(argument_integer(args, "matrix", UINT64_MAX) + 1),
        .header = (spk_header)(argument_integer(args, "header", UINT64_MAX) + 1),
        .decimal_mark = ".,"[argument_integer(args, "decimal", 2)],
        .exact_names = argument_given(args, "exact-names"),
        .neurons = argument_text(args, "neuron-table"),
    };
    parse_columns(&p, options);
    if (argument_given(args, "ignore"))
        options->ignored = (const char *const *)split_list(&p, copy_argument(&p, "ignore"));
    options->inhibitory = parse_choice(&p, "inhibitory", false);
    options->undirected = parse_choice(&p, "undirected", true);
    options->only = parse_choice(&p, "only", false);
    options->neuron = parse_settings(&p);
    return p.settings;
}
