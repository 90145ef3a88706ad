/* Finding a layer's weights, in an .h5 file or in a .keras archive. */
#include <ctype.h>
#include <string.h>

#include "import/keras.h"

/* As Keras does it: Conv2D is conv2d, and ReLU re_lu. */
static const char *snake_case(importer *im, const char *name)
{
    char *text = IMPORT_NEW(im, char, 2 * strlen(name) + 1), *next = text;
    for (const unsigned char *c = (const unsigned char *)name; text && *c; c++) {
        if (c > (const unsigned char *)name && isupper(*c) && (islower(c[-1]) || islower(c[1])))
            *next++ = '_';
        *next++ = (char)tolower(*c);
    }
    return text;
}

/* An archive names a layer by its class, and by how many of that class its model has before it. */
static const char *archived_group(importer *im, keras_store *store, const char *class_name)
{
    size_t earlier = 0;
    for (size_t i = 0; i < store->classes.count; i++)
        earlier += strcmp(store->classes.items[i], class_name) == 0;
    const char *word = snake_case(im, class_name);
    if (!word || !IMPORT_PUSH(im, &store->classes, class_name))
        return NULL;
    const char *list = h5_has(im, store->group, "layers") ? "layers" : "_layer_checkpoint_dependencies";
    return earlier ? import_text(im, "%s/%s/%s_%zu", store->group, list, word, earlier)
                   : import_text(im, "%s/%s/%s", store->group, list, word);
}

static bool list_archived(keras_store *store, const char *class_name, keras_layer *layer)
{
    importer *im = layer->im;
    const char *group = archived_group(im, store, class_name);
    if (!group || !(layer->group = import_text(im, "%s/vars", group)))
        return false;
    if (!h5_members(im, "", layer->group, &layer->weights))
        return false;
    for (size_t i = 0; i < layer->weights.count; i++)
        if (!(layer->weights.items[i] = import_text(im, "%zu", i)))
            return false;
    return true;
}

/* The length of a path without its last component, and without the slash before that. */
static size_t parent_length(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    return slash ? (size_t)(slash - path) : 0;
}

static bool ends_in(const char *path, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length >= size && strncmp(path + length - size, suffix, size) == 0 &&
           (length == size || path[length - size - 1] == '/');
}

/* A path is layer/weight, after the layer's model if that is Sequential. 0 if it is not the layer's. */
static int likeness(const char *path, const char *model_name, const char *name)
{
    size_t folder = parent_length(path, strlen(path)), outer = parent_length(path, folder);
    return !ends_in(path, folder, name) ? 0 : ends_in(path, outer, model_name) ? 3 : !outer ? 2 : 1;
}

/* All weights of a nested model stand in one list, and layers of the models in it may share a name. */
static bool claim_weights(const keras_store *store, const char *name, keras_layer *layer)
{
    strings *paths = store->unclaimed;
    const char *best = NULL;
    for (size_t i = 0; i < paths->count; i++)
        if (likeness(paths->items[i], store->name, name) > (best ? likeness(best, store->name, name) : 0))
            best = paths->items[i];
    if (!(layer->weights.items = IMPORT_NEW(layer->im, char *, paths->count)))
        return false;
    size_t folder = best ? parent_length(best, strlen(best)) : 0, left = 0;
    for (size_t i = 0; i < paths->count; i++) {
        char *path = paths->items[i];
        if (best && parent_length(path, strlen(path)) == folder && strncmp(path, best, folder) == 0)
            layer->weights.items[layer->weights.count++] = path;
        else
            paths->items[left++] = path;
    }
    paths->count = left;
    return true;
}

bool keras_find_weights(keras_store *store, const char *class_name, const char *name, keras_layer *layer)
{
    if (store->archive)
        return list_archived(store, class_name, layer);
    layer->group = store->group;
    if (store->group)
        return claim_weights(store, name, layer);
    return (layer->group = import_text(layer->im, "model_weights/%s", name)) &&
           (!h5_has(layer->im, "model_weights", name) ||
            h5_attribute_strings(layer->im, layer->group, "weight_names", &layer->weights));
}

bool keras_find_nested(importer *im, keras_store *store, const char *class_name, const char *name,
                       keras_store *nested)
{
    *nested = (keras_store){store->archive, store->group, name, store->unclaimed, {0}};
    if (store->archive)
        return (nested->group = archived_group(im, store, class_name)) != NULL;
    if (store->group)
        return true;
    keras_layer whole = {.im = im};
    if (!keras_find_weights(store, class_name, name, &whole) ||
        !(nested->unclaimed = IMPORT_NEW(im, strings, 1)))
        return false;
    nested->group = whole.group;
    *nested->unclaimed = whole.weights;
    return true;
}

bool keras_next_weights(keras_layer *layer, const char *role, tensor *result)
{
    if (layer->weights_read == layer->weights.count)
        return fail_input(layer->im->err, "its %s is missing from the file's weights", role);
    return h5_numbers(layer->im, layer->group, layer->weights.items[layer->weights_read++], result);
}
