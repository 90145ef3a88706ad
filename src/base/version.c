#include <synpack/base.h>

const char *spk_version(void)
{
    return SYNPACK_VERSION;
}
