/* Telling the user what reading a network changed or inferred. */
#ifndef BASE_NOTE_H
#define BASE_NOTE_H

#include <synpack/read.h>

/* One line. Users' text may go in as it is. */
__attribute__((format(printf, 2, 3))) void note(const spk_read_options *options, const char *format, ...);

#endif
