/* Images as the files of other programs. docs/timing.md and docs/testbench.md say what they hold. */
#ifndef SYNPACK_EXPORT_H
#define SYNPACK_EXPORT_H

#include <synpack/image.h>

SPK_BEGIN_DECLS

/* For the simulator SANA-FE: the chip as an architecture file (YAML), and the mapped network as a netlist.
 * What it cannot express fails with SPK_BAD_INPUT, by which time a part of the netlist may have been written.
 */
SPK_API bool spk_image_write_sanafe(const spk_image *image, spk_sink architecture, spk_sink netlist,
                                    const spk_job *job, spk_error *err);

/* For a Verilog testbench: every table of every core as a file for $readmemh, in a folder that is made if it
 * is not there. Files of the same names are replaced, each only once it is whole, and none if the image is
 * damaged. */
SPK_API bool spk_image_write_readmemh(const spk_image *image, const char *folder, const spk_job *job,
                                      spk_error *err);

SPK_END_DECLS

#endif
