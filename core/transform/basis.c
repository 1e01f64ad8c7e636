#include "transform/basis.h"
#include "base/pool.h"
#include "transform/transform.h"

#include <cblas.h>
#include <glib/gi18n-lib.h>
#include <lapacke.h>
#include <math.h>

/* Pixels at a patch's edge count this much less than those at its centre, each way. */
static const float WINDOW_TAPER = 0.55f;
/* ‖W⁻¹‖_F for unit rows, past which single precision gives out. */
static const float LARGEST_INVERSE = 1e4f;

SdModel *sd_transform_dct(int side)
{
    SdModel *model = sd_model_new(SD_MODEL_TRANSFORM, side, side * side);
    float *value = model->atoms;
    for (int atom = 0; atom < model->count; atom++)
        for (int pixel = 0; pixel < model->count; pixel++)
            *value++ = sd_dct_weight(atom / side, pixel / side, side) *
                       sd_dct_weight(atom % side, pixel % side, side) / (float)side;
    model->measure = 1;
    return model;
}

/* Makes the flattest row exactly flat and puts it first, and gives the rest zero mean, so that
 * shrinking never shifts a tone. Rows get unit norm. Our own transforms are only rescaled. */
static SdModel *with_flat_first_row(const SdModel *transform)
{
    const int area = transform->count;
    SdModel *result = sd_model_new(SD_MODEL_TRANSFORM, transform->size, area);
    int flattest = 0;
    float largest_mean = 0;
    for (int i = 0; i < area; i++) {
        float *row = memcpy(result->atoms + (gsize)i * area, transform->atoms + (gsize)i * area,
                            sizeof(float) * area);
        cblas_sscal(area, 1 / cblas_snrm2(area, row, 1), row, 1);
        float mean = 0;
        for (int pixel = 0; pixel < area; pixel++)
            mean += row[pixel] / (float)area;
        for (int pixel = 0; pixel < area; pixel++)
            row[pixel] -= mean;
        if (fabsf(mean) > largest_mean) {
            largest_mean = fabsf(mean);
            flattest = i;
        }
    }
    cblas_sswap(area, result->atoms, 1, result->atoms + (gsize)flattest * area, 1);
    for (int pixel = 0; pixel < area; pixel++)
        result->atoms[pixel] = 1 / (float)transform->size;
    return result;
}

/* Row i is column i of W⁻¹; NULL if W is singular. */
static SdModel *invert(const SdModel *transform)
{
    SD_SERIAL_BLAS;
    const int area = transform->count;
    g_autoptr(SdModel) inverse = sd_model_new(SD_MODEL_DICTIONARY, transform->size, area);
    g_autofree float *factors = g_memdup2(transform->atoms, sizeof(float) * area * area);
    lapack_int pivots[SD_MAX_PATCH_AREA];
    for (int i = 0; i < area; i++)
        inverse->atoms[i * area + i] = 1;
    /* Read by columns, the solution for Wᵀ lies in memory as W⁻¹ does by rows. */
    if (LAPACKE_sgesv(LAPACK_COL_MAJOR, area, area, factors, area, pivots, inverse->atoms, area))
        return NULL;
    cblas_simatcopy(CblasRowMajor, CblasTrans, area, area, 1, inverse->atoms, area, area);
    return g_steal_pointer(&inverse);
}

gboolean sd_transform_check(const SdModel *transform, GError **error)
{
    g_autoptr(SdModel) rows = with_flat_first_row(transform);
    g_autoptr(SdModel) inverse = invert(rows);
    if (inverse && cblas_snrm2(rows->count * rows->count, inverse->atoms, 1) < LARGEST_INVERSE)
        return TRUE;
    g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                        _("The transform is singular, or too near it to denoise with"));
    return FALSE;
}

SdModel *sd_transform_as_dictionary(const SdModel *transform)
{
    g_autoptr(SdModel) rows = with_flat_first_row(transform);
    SdModel *dictionary = invert(rows);
    const int area = transform->count;
    for (float *atom = dictionary->atoms; atom < dictionary->atoms + area * area; atom += area)
        cblas_sscal(area, 1 / cblas_snrm2(area, atom, 1), atom, 1);
    return dictionary;
}

static void take_transform(SdBasis *basis, const SdModel *transform, const SdSpectrum *spectrum)
{
    g_autoptr(SdModel) rows = with_flat_first_row(transform);
    g_autoptr(SdModel) inverse = invert(rows);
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
    }
}

void sd_basis_clear(SdBasis *basis)
{
    g_free(basis->analysis);
    g_free(basis->synthesis);
}
