#include "support/mapped.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "chip/board.h"

static void inspect_core(const spk_image *image, uint32_t index, mapped *found)
{
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        found->fullest[resource] =
            MAX(found->fullest[resource], spk_image_core_info(image, index)->usage.used[resource]);
    spk_core *core = spk_image_load_core(image, index, NULL);
    ck_assert(core);
    for (uint32_t i = 0; i < core->input_axon_count; i++)
        found->input_axons[core->input_axons[i].type]++;
    spk_core_free(core);
}

static mapped map_and_look(spk_network *network, spk_map_options options, bool closely)
{
    spk_error err;
    spk_image *image = spk_network_map(network, &options, NULL, &err);
    ck_assert_msg(image && spk_image_verify(image, network, NULL, &err), "%s", err.message);
    mapped found = {.summary = *spk_image_summary(image)};
    spk_summary *summary = &found.summary;
    ck_assert_uint_ge(summary->cores, summary->lower_bound);
    if (!options.assignment_count)
        ck_assert_uint_eq(summary->chips, board_chips_for(summary->chip, summary->cores));
    snprintf(found.cause, sizeof found.cause, "%s>%s", summary->binding_from ? summary->binding_from : "",
             summary->binding_to ? summary->binding_to : "");
    summary->name = summary->binding_from = summary->binding_to = NULL;
    summary->chip = NULL;
    for (uint32_t i = 0; closely && i < summary->cores; i++)
        inspect_core(image, i, &found);
    ck_assert(!closely || spk_image_traffic(image, NULL, NULL, &found.traffic, NULL));
    spk_image_free(image);
    spk_network_free(network);
    return found;
}

mapped map_and_inspect(spk_network *network, spk_map_options options)
{
    return map_and_look(network, options, true);
}

spk_summary map_and_verify(spk_network *network, spk_map_options options)
{
    return map_and_look(network, options, false).summary;
}

void map_must_refuse(spk_network *network, spk_map_options options, spk_status status, const char *message)
{
    spk_error err;
    ck_assert_ptr_null(spk_network_map(network, &options, NULL, &err));
    ck_assert_str_eq(err.message, message);
    ck_assert_int_eq(err.status, status);
    spk_network_free(network);
}

typedef struct pass_count {
    const char *stage;
    uint32_t passes;
} pass_count;

static bool note_pass(void *context, const char *stage, uint64_t done, uint64_t total)
{
    pass_count *count = context;
    count->passes += total && !done && strcmp(stage, count->stage) == 0;
    return true;
}

uint32_t map_passes(spk_network *network, spk_map_options options, const char *stage)
{
    pass_count count = {stage, 0};
    spk_error err;
    spk_image *image = spk_network_map(network, &options, &(spk_job){0, note_pass, &count}, &err);
    ck_assert_msg(image, "%s", err.message);
    spk_image_free(image);
    spk_network_free(network);
    return count.passes;
}
