/* The JSON file of lists that `synpack encode` reads. */
#ifndef ENCODERS_LISTS_FILE_LISTS_FILE_H
#define ENCODERS_LISTS_FILE_LISTS_FILE_H

#include <jansson.h>

#include <synpack/encode.h>

#include "base/pool.h"

enum { ENCODER_COUNT = SPK_ENCODER_DENSE2 + 1 };

typedef struct file_list {
    json_t *object; /* the file's */
    spk_list_spec spec;
    spk_encoder encoder;
} file_list;

typedef struct lists_file {
    pool memory;
    json_t *root;
    file_list *lists;
    size_t count;
} lists_file;

/* Checks the form; the encoders check the values. Free the file after a failure too. */
bool lists_file_read(lists_file *file, const char *path, const spk_job *job, spk_error *err);
void lists_file_free(lists_file *file);

#endif
