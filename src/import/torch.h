/* Synapses as PyTorch lays them out, which NIR and netx share. Each reads the arrays of one group. */
#ifndef IMPORT_TORCH_H
#define IMPORT_TORCH_H

#include "import/flow.h"

/* A number or a pair. Leaves the pair alone if the group has no such array. */
bool torch_read_pair(importer *im, const char *group, const char *name, uint32_t least, uint32_t pair[2]);
/* Reads stride, dilation and padding into a window that holds their defaults. */
bool torch_read_window(importer *im, const char *group, window *w);

/* weight is [outputs, inputs], in however many axes. */
bool torch_dense(importer *im, const tensor *weight, const char *name, uint64_t outputs, flow *f);
/* weight is [out, in / groups, the spatial axes], and may have further axes of length 1. */
bool torch_read_conv(importer *im, const char *group, unsigned spatial_axes, const tensor *weight, window *w,
                     uint32_t *groups);
bool torch_conv(importer *im, const char *group, unsigned spatial_axes, const tensor *weight, flow *f);

#endif
