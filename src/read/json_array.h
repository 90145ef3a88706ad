/* An array of a network file: a number, lists, a file or a distribution. */
#ifndef READ_JSON_ARRAY_H
#define READ_JSON_ARRAY_H

#include <synpack/model.h>

#include "read/array_store.h"
#include "read/json_value.h"

typedef struct array_reader {
    const char *path;  /* of the network file */
    array_store store; /* holds what the arrays point to */
    pool memory;       /* holds the names of the files */
    VEC(char *) files;
} array_reader;

bool is_distribution(const json_t *value);
/* Like the calls of json_value.h. */
bool key_array(array_reader *reader, const json_t *object, const char *key, spk_array *array, spk_error *err);

#endif
