/* The lists through which a kernel feeds a box. */
#ifndef MAPPER_LISTS_KERNELS_H
#define MAPPER_LISTS_KERNELS_H

#include "mapper/lists/blocks.h"
#include "mapper/model/address.h"
#include "mapper/model/box.h"
#include "mapper/model/wiring.h"

/* The box lies on its core from first_compartment on. False if there is no memory. */
bool gather_kernel(block_set *set, const wiring *wires, const address_book *book, const feed *kernel,
                   const box *into, uint32_t first_compartment);

#endif
