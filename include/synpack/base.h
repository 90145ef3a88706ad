/* What all calls share: errors, threads and progress, and where output goes. */
#ifndef SYNPACK_BASE_H
#define SYNPACK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPK_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define SPK_BEGIN_DECLS extern "C" {
#define SPK_END_DECLS }
#else
#define SPK_BEGIN_DECLS
#define SPK_END_DECLS
#endif

SPK_BEGIN_DECLS

/* The library's version, such as "1.2.0". The string is static. */
SPK_API const char *spk_version(void);

typedef enum spk_status {
    SPK_OK,
    SPK_BAD_INPUT, /* a file or an argument is wrong, or past a limit */
    SPK_NO_FIT,    /* the network is sound, but the chip or the budget cannot hold it */
    SPK_MISMATCH,  /* an image does not compute its network */
    SPK_IO_ERROR,
    SPK_NO_MEMORY,
    SPK_CANCELLED,
    SPK_OVERFLOW /* a neuron's input or state outgrew the chip's bits in a run */
} spk_status;

/* Owned by the caller, and written only by a call that fails. */
typedef struct spk_error {
    spk_status status;
    char message[1024]; /* one line of UTF-8 without control characters: the place, then the cause */
} spk_error;

/* How a long call does its work. A NULL job, or one of zeros, means all processors and no reports. */
typedef struct spk_job {
    int threads; /* results never depend on it */
    /* Called now and then, always on the calling thread. Returning false cancels the call. */
    bool (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} spk_job;

/* Takes output in pieces, on the calling thread. Returning false fails the call with SPK_IO_ERROR. */
typedef struct spk_sink {
    bool (*write)(void *context, const void *bytes, size_t size);
    void *context;
} spk_sink;

/* A file that replaces its path only once it is whole: it is written under a temporary name, synced and
 * renamed. */
typedef struct spk_file spk_file;

SPK_API spk_file *spk_file_create(const char *path, spk_error *err);
/* Valid until the file is committed or discarded. */
SPK_API spk_sink spk_file_sink(spk_file *file);
/* Puts the file in place, unless a write failed. Frees it either way. */
SPK_API bool spk_file_commit(spk_file *file, spk_error *err);
/* Frees the file, and leaves its path as it was. */
SPK_API void spk_file_discard(spk_file *file);
/* Commits the file if the call that wrote it succeeded, and otherwise discards it. If that call failed
 * because the file did, err then has the file's name and the cause. */
SPK_API bool spk_file_finish(spk_file *file, bool written, spk_error *err);

SPK_END_DECLS

#endif
