#include "base/cpu.h"

static SdIsa isa_limit = SD_ISA_AVX512;

static SdIsa isa_of_cpu(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return SD_ISA_BASELINE;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return SD_ISA_AVX512;
    return SD_ISA_AVX2;
#else
    return SD_ISA_BASELINE;
#endif
}

SdIsa sd_isa(void)
{
    return MIN(isa_of_cpu(), isa_limit);
}

void sd_isa_limit(SdIsa limit)
{
    isa_limit = limit;
}
