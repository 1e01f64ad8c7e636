/* Choosing among the builds of a kernel file, one for each instruction set. */
#pragma once

#include <glib.h>

typedef enum {
    SD_ISA_BASELINE,
    SD_ISA_AVX2,
    SD_ISA_AVX512,
} SdIsa;

/* The best instruction set that the CPU has, within the limit. */
SdIsa sd_isa(void);
/* For tests and benchmarks. Call it while no work runs. */
void sd_isa_limit(SdIsa limit);

/* A header declares a table of kernels with SD_DECLARE_KERNELS(Type, name), which makes name()
 * return the best build. The kernel file fills it with SD_DEFINE_KERNELS(Type, name) = {…}. */
#define SD_DEFINE_KERNELS(Type, name) const Type G_PASTE(name##_, SD_ISA)

#ifdef __x86_64__
#define SD_KERNEL_BUILDS(name, prefix)                                                             \
    prefix name##_baseline, prefix name##_avx2, prefix name##_avx512
#else
#define SD_KERNEL_BUILDS(name, prefix) prefix name##_baseline
#endif

#define SD_DECLARE_KERNELS(Type, name)                                                             \
    extern const Type SD_KERNEL_BUILDS(name, );                                                    \
    static inline const Type *name(void)                                                           \
    {                                                                                              \
        static const Type *const builds[] = {SD_KERNEL_BUILDS(name, &)};                           \
        return builds[sd_isa()];                                                                   \
    }
