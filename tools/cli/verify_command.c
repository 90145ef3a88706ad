#include <inttypes.h>
#include <stdio.h>

#include "network_input.h"
#include "show_options.h"

static bool compare(const call *args, const spk_image *image, spk_error *err)
{
    spk_network *network = read_network(args, err);
    if (!network)
        return false;
    bool same = spk_image_verify(image, network, call_job(args), err);
    spk_network_free(network);
    if (!same)
        return err->status == SPK_MISMATCH && fail_in(err, argument_text(args, "IMAGE"));
    const spk_summary *summary = spk_image_summary(image);
    printf("verified: every synapse arrives exactly, and every limit holds (neurons: %" PRIu64
           ", synapses: %" PRIu64 ", cores: %u)\n",
           summary->neurons, summary->synapses, summary->cores);
    return true;
}

static bool run_verify(const call *args, spk_error *err)
{
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    bool same = image && compare(args, image, err);
    spk_image_free(image);
    return same;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    NETWORK_OPERAND,
    IMAGE_OPERAND,
    NETWORK_OPTIONS,
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command verify_command = {
    .name = "verify",
    .summary = "prove that an image computes its network",
    .description =
        "Fires every neuron through the image's axons and packed lists, and compares what arrives "
        "with the network. Also checks each neuron's parameters and every limit of the chip. Names "
        "the first difference. Give it the options that the network was mapped with, such as --dt.",
    .example = "synpack verify net.json net.spk\n"
               "synpack verify model.nir model.spk --dt 0.001",
    .parameters = parameters,
    .run = run_verify,
};
