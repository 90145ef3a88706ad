/* Typed values out of JSON objects. A key that is absent leaves its result alone. A failure's message starts
 * with the key. */
#ifndef READ_JSON_VALUE_H
#define READ_JSON_VALUE_H

#include <jansson.h>

#include <synpack/network.h>

#include "base/input.h"
#include "base/pool.h"

/* Parses the rest of the input. */
json_t *parse_json(input *in, const spk_job *job, spk_error *err);

/* Fails with ": needs ..., but is ...". */
bool fail_kind(const json_t *value, const char *needed, spk_error *err);

/* Lists of words end with NULL. */
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool check_keys(json_t *object, const char *const *known, spk_error *err);
bool require_key(const json_t *object, const char *key, spk_error *err);
/* Finds which of these keys the object has. None is an error, and so are two. */
bool one_key_of(const json_t *object, const char *const *keys, size_t *index, spk_error *err);

bool key_text(const json_t *object, const char *key, const char **text, spk_error *err);
bool key_choice(const json_t *object, const char *key, const char *const *choices, size_t *index,
                spk_error *err);
bool key_flag(const json_t *object, const char *key, bool *flag, spk_error *err);
bool key_list(const json_t *object, const char *key, const json_t **list, spk_error *err);
bool key_integer(const json_t *object, const char *key, int32_t low, int32_t high, int32_t *value,
                 spk_error *err);
bool key_real(const json_t *object, const char *key, double *value, spk_error *err);
bool key_positive(const json_t *object, const char *key, double *value, spk_error *err);
/* A list of fewest to most numbers. */
bool key_reals(const json_t *object, const char *key, size_t fewest, size_t most, double *values,
               spk_error *err);
/* One number, or a list of 1 to SPK_MAX_RANK. */
bool key_integers(const json_t *object, const char *key, int32_t low, uint32_t values[SPK_MAX_RANK],
                  uint32_t *count, spk_error *err);

/* A number, or nested lists of them. The message is to follow the key. */
bool read_inline_array(const json_t *value, pool *memory, spk_array *array, spk_error *err);

#endif
