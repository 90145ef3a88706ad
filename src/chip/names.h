/* The words for the chip's codes, as JSON and text show them. Each code must be a legal one. */
#ifndef CHIP_NAMES_H
#define CHIP_NAMES_H

#include <synpack/chip.h>

static inline const char *compression_name(spk_compression compression)
{
    return compression == SPK_SPARSE ? "sparse" : compression == SPK_RUNLENGTH ? "runlength" : "dense";
}

static inline const char *sign_name(spk_sign sign)
{
    return sign == SPK_MIXED ? "mixed" : sign == SPK_EXCITATORY ? "excitatory" : "inhibitory";
}

static inline const char *axon_type_name(spk_axon_type type)
{
    return type == SPK_DISCRETE ? "discrete" : type == SPK_POP16 ? "pop16" : "pop32";
}

static inline const char *reset_name(bool soft_reset)
{
    return soft_reset ? "soft" : "hard";
}

#endif
