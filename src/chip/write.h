/* A chip as the JSON of its file. */
#ifndef CHIP_WRITE_H
#define CHIP_WRITE_H

#include "base/writer.h"
#include "chip/chip.h"

/* `separator` stands between its keys. */
void write_chip_keys(writer *out, const spk_chip *chip, const char *separator);

#endif
