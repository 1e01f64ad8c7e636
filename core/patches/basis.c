#include "patches/basis.h"
#include "transform/transform.h"

#include <math.h>

/* Pixels at a patch's edge count this much less than those at its centre, each way. */
static const float WINDOW_TAPER = 0.55f;

static void take_transform(SdBasis *basis, const SdModel *transform, const SdSpectrum *spectrum)
{
    g_autoptr(SdModel) rows = sd_transform_flatten(transform);
    g_autoptr(SdModel) inverse = sd_transform_invert(rows);
    const int area = basis->area, padded = basis->padded;
    basis->analysis = g_new0(float, (gsize)padded *padded);
    basis->synthesis = g_new0(float, (gsize)padded *padded);
    for (int i = 0; i < area; i++) {
        const float *atom = rows->atoms + (gsize)i * area;
        basis->variance[i] = sd_spectrum_on_filter(spectrum, atom, basis->side);
        for (int pixel = 0; pixel < area; pixel++) {
            basis->analysis[pixel * padded + i] = atom[pixel];
            basis->synthesis[i * padded + pixel] = inverse->atoms[i * area + pixel];
        }
    }
}

void sd_basis_init(SdBasis *basis, const SdModel *transform, const SdSpectrum *spectrum)
{
    const int side = transform ? transform->size : SD_DCT_SIDE, area = side * side;
    *basis = (SdBasis){.side = side, .area = area, .padded = sd_round_up(area, SD_MAX_LANES)};
    for (int i = 0; i < side; i++) {
        const float from_centre = (float)(2 * i - side + 1) / (float)(side - 1);
        basis->taper[i] = 1 - WINDOW_TAPER * from_centre * from_centre;
    }
    for (int pixel = 0; pixel < area; pixel++)
        basis->window[pixel] = basis->taper[pixel / side] * basis->taper[pixel % side];
    if (transform)
        take_transform(basis, transform, spectrum);
    else
        memcpy(basis->variance, spectrum->variance, sizeof spectrum->variance);
    for (int i = 0; i < area; i++) {
        basis->precision[i] = 1 / basis->variance[i];
        basis->whitening[i] = sqrtf(basis->precision[i]);
        basis->mean_variance += i ? basis->variance[i] / (float)(area - 1) : 0;
    }
}

void sd_basis_clear(SdBasis *basis)
{
    g_free(basis->analysis);
    g_free(basis->synthesis);
}
