#include "encoders/lists.h"

#include "base/error.h"
#include "encoders/classic/classic.h"
#include "encoders/optimal/optimal.h"
#include "encoders/pack.h"

bool encode_lists(const synapse_list *lists, size_t count, encoder_choice choice, pool *owner,
                  packed_lists *packed, spk_error *err)
{
    list_packer packer;
    if (!packer_start(&packer, count, owner, packed))
        return fail_memory(err);
    if (choice.encoder == SPK_ENCODER_OPTIMAL)
        return optimal_encode_core(lists, count, choice, packer_sink(&packer), err);
    return classic_encode_core(lists, count, choice, packer_sink(&packer), err);
}
