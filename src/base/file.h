#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <synpack/base.h>

/* Whether it is a device, a pipe or an open descriptor, which is written in place. */
bool file_is_stream(const spk_file *file);

#endif
