/* The state and the limits of one import. */
#ifndef IMPORT_IMPORTER_H
#define IMPORT_IMPORTER_H

#include <synpack/read.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "base/pool.h"

enum {
    MAX_IMPORT_NODES = 1 << 16,   /* or layers */
    MAX_IMPORT_DEPTH = 32,        /* of subgraphs and nested models */
    MAX_IMPORT_NEURONS = 1 << 24, /* in one node */
    MAX_IMPORT_NUMBERS = 1 << 28  /* read or derived, in all */
};

typedef struct importer {
    pool memory; /* lasts until the network is built */
    const spk_read_options *options;
    const spk_job *job;
    spk_error *err;
    int64_t file;                  /* libhdf5's handle */
    struct heap_checker *heaps;    /* NULL if they have a layout that it does not know */
    bool damaged, unknown_version; /* as libhdf5 found it */
    uint64_t file_bytes, bytes_read;
    uint64_t numbers; /* towards MAX_IMPORT_NUMBERS */
} importer;

/* Each of these sets the error if it fails. */
bool import_reserve(importer *im, uint64_t numbers);
/* Zeroed, and counted. */
void *import_alloc(importer *im, uint64_t count, size_t size);
__attribute__((format(printf, 2, 3))) char *import_text(importer *im, const char *format, ...);

#define IMPORT_NEW(im, type, count) ((type *)import_alloc(im, count, sizeof(type)))
#define IMPORT_PUSH(im, vec, ...) (VEC_PUSH(&(im)->memory, vec, __VA_ARGS__) || fail_memory((im)->err))

#endif
