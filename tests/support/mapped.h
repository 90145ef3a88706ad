/* Mapping in a test that expects a right image, or a given refusal. Both calls free the network. */
#ifndef TESTS_MAPPED_H
#define TESTS_MAPPED_H

#include <synpack/map.h>

/* The summary's name is NULL. */
spk_summary map_and_verify(spk_network *network, spk_map_options options);
void map_must_refuse(spk_network *network, spk_map_options options, spk_status status, const char *message);

#endif
