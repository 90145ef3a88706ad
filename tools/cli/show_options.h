/* What the commands that look inside an image share. */
#ifndef CLI_SHOW_OPTIONS_H
#define CLI_SHOW_OPTIONS_H

#include "cli.h"

#define IMAGE_OPERAND                                                                                        \
    {                                                                                                        \
        .name = "IMAGE", .kind = INPUT_FILE, .operand = true, .help = "an image, as `synpack map` writes it" \
    }

#define BRIEF_PARAMETER                                                                                      \
    {                                                                                                        \
        .name = "brief", .kind = FLAG, .help = "print the one-line answers, without their tables"            \
    }

#define WRAP_PARAMETER                                                                                       \
    {                                                                                                        \
        .name = "wrap", .kind = FLAG,                                                                        \
        .help = "where a neuron's input or current outgrows its bits, wrap round as the chip does, and "     \
                "count it (default: stop)"                                                                   \
    }

static inline unsigned show_style(const call *args)
{
    return (argument_given(args, "json") ? SPK_SHOW_JSON : SPK_SHOW_TEXT) |
           (argument_given(args, "brief") ? SPK_SHOW_BRIEF : 0);
}

#endif
