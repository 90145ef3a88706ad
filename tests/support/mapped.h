/* Mapping in a test that expects a right image, or a given refusal. All calls free the network. */
#ifndef TESTS_MAPPED_H
#define TESTS_MAPPED_H

#include <synpack/inspect.h>
#include <synpack/map.h>

typedef struct mapped {
    spk_summary summary; /* without its texts */
    char cause[64];      /* binding_from, ">" and binding_to */
    uint32_t fullest[SPK_RESOURCE_COUNT];
    uint32_t input_axons[SPK_POP32 + 1]; /* by type */
    spk_traffic traffic;
} mapped;

mapped map_and_inspect(spk_network *network, spk_map_options options);
spk_summary map_and_verify(spk_network *network, spk_map_options options);
/* The passes over the network that a stage makes, which measure effort without a clock. */
uint32_t map_passes(spk_network *network, spk_map_options options, const char *stage);
void map_must_refuse(spk_network *network, spk_map_options options, spk_status status, const char *message);

#endif
