/* A text file or a pipe, gzipped or not, read in pieces. Messages leave the path to the caller. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <synpack/base.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct input {
    const char *bytes;  /* the current piece, with a NUL after it */
    size_t size;        /* 0 at the end */
    bool last;          /* no piece follows */
    uint64_t file_size; /* 0 for a pipe */
    struct gzFile_s *file;
    char *buffer;
} input;

/* Reads the first piece, without a byte-order mark. Close the input whether or not this fails. */
bool input_open(input *in, const char *path, spk_error *err);
bool input_next(input *in, spk_error *err);
/* Doubles the current piece, which must not be the last. */
bool input_extend(input *in, spk_error *err);
/* Reports how much of the file is read. */
bool input_report(const input *in, const spk_job *job, spk_error *err);
/* Neither gzipped nor a pipe. */
bool input_is_plain_file(const input *in);
void input_close(input *in);

#endif
