#include "base/cpu.h"

static SdIsa isa_limit = SD_ISA_AVX512;

static SdIsa isa_of_cpu(void)
{
/* The very levels that the kernels are compiled for. Clang can ask for them only from 18 on. */
#if defined(__x86_64__) && (!defined(__clang__) || __clang_major__ >= 18)
    if (__builtin_cpu_supports("x86-64-v4"))
        return SD_ISA_AVX512;
    if (__builtin_cpu_supports("x86-64-v3"))
        return SD_ISA_AVX2;
#endif
    return SD_ISA_BASELINE;
}

SdIsa sd_isa(void)
{
    return MIN(isa_of_cpu(), isa_limit);
}

void sd_isa_limit(SdIsa limit)
{
    isa_limit = limit;
}
