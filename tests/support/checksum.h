/* Comparing outputs without keeping them. */
#ifndef TESTS_CHECKSUM_H
#define TESTS_CHECKSUM_H

#include <synpack/base.h>

/* Adds what it takes to a CRC, and allocates nothing. */
spk_sink checksum_sink(uint32_t *checksum);

#endif
