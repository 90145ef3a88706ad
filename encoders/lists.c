#include "encoders/lists.h"

#include "encoders/classic.h"
#include "encoders/optimal.h"

bool encode_lists(const synapse_list *lists, size_t count, encoder_choice choice, pool *owner,
                  packed_lists *packed, spk_error *err)
{
    if (choice.encoder == SPK_ENCODER_OPTIMAL)
        return optimal_encode_core(lists, count, choice.max_formats, owner, packed, err);
    return classic_encode_core(lists, count, choice, owner, packed, err);
}
