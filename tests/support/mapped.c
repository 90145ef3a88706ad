#include "support/mapped.h"

#include <check.h>

spk_summary map_and_verify(spk_network *network, spk_map_options options)
{
    spk_error err;
    spk_image *image = spk_network_map(network, &options, NULL, &err);
    ck_assert_msg(image && spk_image_verify(image, network, NULL, &err), "%s", err.message);
    spk_summary summary = *spk_image_summary(image);
    ck_assert_uint_ge(summary.cores, summary.lower_bound);
    ck_assert_uint_eq(summary.chips, (summary.cores + SPK_CORES_PER_CHIP - 1) / SPK_CORES_PER_CHIP);
    summary.name = NULL;
    spk_image_free(image);
    spk_network_free(network);
    return summary;
}

void map_must_refuse(spk_network *network, spk_map_options options, spk_status status, const char *message)
{
    spk_error err;
    ck_assert_ptr_null(spk_network_map(network, &options, NULL, &err));
    ck_assert_str_eq(err.message, message);
    ck_assert_int_eq(err.status, status);
    spk_network_free(network);
}
