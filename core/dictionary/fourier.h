/* Fourier transforms of square complex grids. One grid holds two real maps, as its real and
 * imaginary parts, which takes half the time of two real transforms.
 *
 * FFTW transforms rows alone, a strip at a time, and the strips are transposed in between. So a
 * spectrum is stored transposed: its row is the frequency across, its column the frequency down. */
#pragma once

#include "base/planes.h"
#include "dictionary/kernels.h"

typedef enum {
    SD_TO_FREQUENCY,
    SD_TO_SPACE,
} SdDirection;

typedef struct {
    int side;
    gsize grid, strip; /* their lengths in floats */
    struct fftwf_plan_s *plans[2];
} SdFourier;

/* Declares a strip on the stack, which stays in the nearest cache. */
#define SD_STRIP(name, fourier) _Alignas(SD_MAX_LANES * sizeof(float)) float name[(fourier)->strip]

/* The smallest side of at least this many pixels that transforms quickly. */
int sd_fourier_side(int pixels);
SdFourier *sd_fourier_new(int side);
void sd_fourier_free(SdFourier *fourier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdFourier, sd_fourier_free)

/* `count` grids of zeros. Every transform needs one, so this is also where a missing plan fails. */
float *sd_grids_new(const SdFourier *fourier, int count, GError **error);

/* Transforms each row of a strip. Nothing here is normalised. */
void sd_fourier_rows(const SdFourier *fourier, SdDirection direction, const float *in, float *out);
/* Transforms the columns of a grid that become the strip `offset` floats into its transpose. */
void sd_fourier_columns(const SdFourier *fourier, SdDirection direction, const float *grid,
                        gsize offset, float *out);
/* Transforms a grid, in place if `out` is `in`. `scratch` is one more grid. */
void sd_fourier_grid(const SdFourier *fourier, SdDirection direction, const float *in, float *out,
                     float *scratch);

/* From real pixels, in rows `stride` apart, to a spectrum that SD_TO_SPACE turns back into them. */
void sd_fourier_from_rows(const SdFourier *fourier, const float *pixels, int stride,
                          float *spectrum, float *scratch);
static inline void sd_fourier_from_pixels(const SdFourier *fourier, const float *pixels,
                                          float *spectrum, float *scratch)
{
    sd_fourier_from_rows(fourier, pixels, fourier->side, spectrum, scratch);
}
/* Leaves the spectrum of the real part: (X(f) + conj X(−f)) / 2. */
void sd_fourier_keep_real(const SdFourier *fourier, float *spectrum);
/* The squared norm, in space, of such a spectrum. */
double sd_fourier_energy(const SdFourier *fourier, const float *spectrum);
