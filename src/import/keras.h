/* Keras: what its graph and its layers share. */
#ifndef IMPORT_KERAS_H
#define IMPORT_KERAS_H

#include <jansson.h>

#include "import/h5.h"
#include "import/model.h"

typedef enum keras_role {
    KERAS_SYNAPSES,  /* has neurons of its own, and so takes spikes */
    KERAS_FOLDED,    /* becomes part of the synapses before it, or else of those after it */
    KERAS_ACTIVATION /* only where neurons are */
} keras_role;

typedef struct keras_layer {
    importer *im;
    const json_t *config;
    const char *group; /* of its weights */
    strings weights;   /* their names, in the layer's own order */
    size_t weights_read;
    flow *flow; /* what enters the layer, and then what leaves it */
} keras_layer;

typedef struct keras_type {
    const char *name;
    keras_role role;
    unsigned spatial_axes;
    bool (*apply)(keras_layer *layer, const struct keras_type *type); /* NULL if it changes nothing */
} keras_type;

/* NULL if the chip has nothing like it. */
const keras_type *keras_find_type(const char *name);
/* A number, or the numbers of a list and the lists in it, from item `first` on. Absent for null or NULL. */
bool keras_numbers(importer *im, const json_t *value, const char *name, size_t first, tensor *result);
/* "" if the object has no such string. */
const char *keras_text(const json_t *object, const char *key);

#endif
