/* Networks: built from the caller's arrays. docs/network.md gives the meaning of each field. */
#ifndef SYNPACK_NETWORK_H
#define SYNPACK_NETWORK_H

#include <synpack/base.h>

SPK_BEGIN_DECLS

enum { SPK_MAX_RANK = 8 };

typedef enum spk_type {
    SPK_ABSENT,
    SPK_INT8,
    SPK_UINT8,
    SPK_INT16,
    SPK_UINT16,
    SPK_INT32,
    SPK_UINT32,
    SPK_INT64,
    SPK_UINT64,
    SPK_FLOAT32,
    SPK_FLOAT64,
    SPK_DISTRIBUTION /* see model.h */
} spk_type;

/* A view of the caller's numbers: contiguous, row-major, in the machine's byte order. Rank 0 is one number,
 * the same everywhere. An array of zeros is absent, and stands for the field's default. A value that its
 * field cannot hold exactly is an error that names the element. */
typedef struct spk_array {
    const void *data;
    spk_type type;
    uint32_t rank;
    uint64_t shape[SPK_MAX_RANK];
} spk_array;

typedef struct spk_population_spec {
    const char *name;
    uint32_t rank;
    uint64_t shape[SPK_MAX_RANK];
    bool channels_first;
    bool host;
    bool soft_reset;
    /* Each has one value, one per channel, or one per neuron. */
    spk_array threshold, current_decay, voltage_decay, refractory, bias, bias_exp, rate;
    const char *const *names; /* NULL, or one per neuron */
    spk_array poisson_hz, start_voltage, zero_mv, voltage_mv,
        current_na; /* as spk_attribute; spread likewise */
    /* The rest is for spk_model_build. */
    const struct spk_cell *cell; /* NULL, or in place of the chip's parameters */
    spk_array positions;         /* [neurons, 1 to 3] */
    uint32_t dimensions;         /* of positions that are drawn; 0 means 2 */
    double spacing;              /* of the shape as a grid, if there are no positions; 0 means 1 */
} spk_population_spec;

typedef enum spk_projection_type {
    SPK_PROJECTION_DENSE,
    SPK_PROJECTION_SPARSE,
    SPK_PROJECTION_ONE_TO_ONE,
    SPK_PROJECTION_CONV
} spk_projection_type;

typedef struct spk_projection_spec {
    const char *from, *to;
    spk_projection_type type;
    spk_array weights, delays;
    int32_t weight_exp;
    spk_array pre, post;             /* sparse */
    uint32_t stride[2], dilation[2]; /* conv: y, x; 0 means 1 */
    uint32_t padding[4];             /* conv: top, bottom, left, right */
    uint32_t groups;                 /* conv: 0 means 1 */
    uint32_t kernel[2];              /* conv: y, x; needed only if the weights are one number */
    bool same_padding;               /* conv: pad so that the target is the source / stride, rounded up */
    const struct spk_rule *rule;     /* sparse: NULL, or for spk_model_build in place of pre and post */
} spk_projection_spec;

typedef struct spk_network spk_network;

/* An empty network. The name may be NULL. */
SPK_API spk_network *spk_network_create(const char *name, spk_error *err);
/* Both check and copy what they are given. After a failure the network is as it was. A convolution gives
 * both its populations three axes: [length, channels] becomes [1, length, channels]. A population that
 * quantisation has scaled takes no further projection. */
SPK_API bool spk_network_add_population(spk_network *network, const spk_population_spec *spec,
                                        spk_error *err);
SPK_API bool spk_network_add_projection(spk_network *network, const spk_projection_spec *spec,
                                        spk_error *err);
SPK_API void spk_network_free(spk_network *network);

typedef struct spk_network_info {
    const char *name; /* "" if it has none */
    uint32_t populations, projections;
    uint32_t neurons; /* with the host's */
    uint32_t file_count;
    const char *const *files; /* all that it was read from, arrays included */
    double step_ms;           /* 0 if its steps have no length */
    uint64_t seed;
} spk_network_info;

/* What the host keeps for a neuron, to run it and to read it. */
typedef enum spk_attribute {
    SPK_POISSON_HZ,    /* of a host neuron that sends a Poisson number of spikes in each step */
    SPK_START_VOLTAGE, /* before the first step: 64 times the unit of the threshold */
    SPK_ZERO_MV,       /* what a voltage of 0 stands for */
    SPK_VOLTAGE_MV,    /* what 1 more stands for */
    SPK_CURRENT_NA,    /* what a current of 1 stands for */
    SPK_ATTRIBUTE_COUNT
} spk_attribute;

/* None, one for all neurons, or one for each. */
typedef struct spk_values {
    const float *values;
    uint32_t count;
} spk_values;

typedef struct spk_population_info {
    const char *name;
    uint32_t size, rank, shape[SPK_MAX_RANK];
    bool channels_first, host;
    const char *const *names; /* NULL, or one per neuron */
    spk_values attributes[SPK_ATTRIBUTE_COUNT];
} spk_population_info;

typedef struct spk_projection_info {
    uint32_t from, to; /* populations, in the order that they were added */
    spk_projection_type type;
    uint32_t weights; /* how many it holds: a kernel's count once */
    uint32_t max_delay;
} spk_projection_info;

/* The pointers that these give last until the network changes. An index out of range gives false. */
SPK_API void spk_network_describe(const spk_network *network, spk_network_info *info);
SPK_API bool spk_network_population(const spk_network *network, uint32_t index, spk_population_info *info);
SPK_API bool spk_network_projection(const spk_network *network, uint32_t index, spk_projection_info *info);

SPK_END_DECLS

#endif
