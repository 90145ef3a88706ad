/* Keras: what its graph, its layers and its files share. */
#ifndef IMPORT_KERAS_H
#define IMPORT_KERAS_H

#include <jansson.h>

#include "import/h5.h"
#include "import/model.h"

/* Where a layer's or a model's weights lie. */
typedef struct keras_store {
    bool archive;              /* laid out as in a .keras file */
    const char *group;         /* NULL for the top model of an .h5 file */
    const char *name;          /* of the model */
    strings *unclaimed;        /* in a nested model of an .h5 file: the paths that no layer has taken yet */
    VEC(const char *) classes; /* in an archive: those of the model's layers so far */
} keras_store;

/* What leaves a layer. It stays linear in the spikes before it until an activation needs neurons. */
typedef struct keras_value {
    flow flow;
    const char *owner;  /* the layer that would name those neurons, if not the activation */
    const char *unkept; /* an activation that no neuron computes, and that was passed over for now */
    const char *unkept_in;
    bool never_negative, channels_first;
} keras_value;

typedef struct keras_layer {
    importer *im;
    model *model;
    const char *name; /* with its models' before it */
    const json_t *config;
    const char *group; /* of its weights */
    strings weights;   /* their names, in the layer's own order */
    size_t weights_read;
    const keras_value *inputs;
    size_t input_count;
    keras_value *value; /* its first input, and then what leaves it */
    flow *flow;         /* the value's */
} keras_layer;

typedef enum keras_role {
    KERAS_SYNAPSES, /* has weights of any sign, and may have an activation */
    KERAS_POOL,
    KERAS_AFFINE, /* scales and shifts each element */
    KERAS_MOVE,   /* changes no element */
    KERAS_MERGE,  /* takes several inputs */
    KERAS_ACTIVATION
} keras_role;

typedef struct keras_type {
    const char *name;
    keras_role role;
    unsigned spatial_axes;
    bool (*apply)(keras_layer *layer, const struct keras_type *type); /* NULL if it changes nothing */
} keras_type;

/* keras_config.c */
/* The caller releases the result. */
json_t *keras_parse(importer *im, const char *text, size_t size);
/* A number, or the numbers of a list and the lists in it, from item `first` on. Absent for null or NULL. What
 * is no number is NaN. */
bool keras_open_numbers(importer *im, const json_t *value, size_t first, tensor *result);
/* Such numbers of the layer's config, none of them NaN. */
bool keras_setting(const keras_layer *layer, const char *key, tensor *result);
const keras_type *keras_find_among(const keras_type *types, size_t count, const char *class_name);
/* "" if the object has no such string. */
const char *keras_text(const json_t *object, const char *key);
/* Keras counts axes from the batch's, or from the end. The result counts from the first after the batch's. */
bool keras_axis(const keras_layer *layer, uint32_t *axis);

/* keras_store.c */
/* Each is called for a model's layers in their order. */
bool keras_find_weights(keras_store *store, const char *class_name, const char *name, keras_layer *layer);
bool keras_find_nested(importer *im, keras_store *store, const char *class_name, const char *name,
                       keras_store *nested);
bool keras_next_weights(keras_layer *layer, const char *role, tensor *result);

/* keras_layers.c, keras_merge.c and keras_activation.c. NULL if they have no such class. */
const keras_type *keras_find_linear(const char *class_name);
const keras_type *keras_find_merge(const char *class_name);
const keras_type *keras_find_activation(const char *class_name);

/* keras_activation.c */
/* Applies the "activation" of a layer's config. */
bool keras_activate(keras_layer *layer);
/* Makes the value a population's spikes, which cuts off what is negative. */
bool keras_rectify(importer *im, model *m, const char *name, double cap, keras_value *value);
/* For a value that goes into more than the model's output. */
bool keras_settle(importer *im, model *m, keras_value *value);

#endif
