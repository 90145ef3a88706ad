#include "mapper/lists/workspace.h"

#include "base/error.h"

void workspace_start(workspace *space)
{
    space->blocks.memory = space->rows.memory = &space->memory;
}

bool workspace_encode(workspace *space, encoder_choice encoder, uint32_t section_size, pool *owner,
                      packed_lists *packed, spk_error *err)
{
    space->lists.count = space->first_list.count = 0;
    for (size_t i = 0; i < space->blocks.blocks.count; i++) {
        const block *whole = &space->blocks.blocks.items[i];
        uint32_t sections = block_sections(whole, section_size);
        if (!VEC_PUSH(&space->memory, &space->first_list, (uint32_t)space->lists.count) ||
            !VEC_RESERVE(&space->memory, &space->lists, (size_t)sections * whole->list_count))
            return fail_memory(err);
        for (uint32_t section = 0; section < sections; section++) {
            for (uint32_t atom = 0; atom < whole->list_count; atom++) {
                synapse_list list = blocks_list(&space->blocks, whole, atom);
                uint32_t skipped = MIN(list.count, section * section_size);
                space->lists.items[space->lists.count++] = (synapse_list){
                    list.synapses + skipped, MIN(list.count - skipped, section_size), list.stride, atom > 0};
            }
        }
    }
    return encode_lists(space->lists.items, space->lists.count, encoder, owner, packed, err);
}
