/* A square transform W as a matrix: the DCT to start from, and the inverse to denoise with. */
#include "base/pool.h"
#include "transform/transform.h"

#include <cblas.h>
#include <glib/gi18n-lib.h>
#include <lapacke.h>
#include <math.h>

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
    model->condition = 1;
    return model;
}

SdModel *sd_transform_flatten(const SdModel *transform)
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

SdModel *sd_transform_invert(const SdModel *transform)
{
    SD_SERIAL_BLAS;
    const int area = transform->count;
    g_autoptr(SdModel) inverse = sd_model_new(SD_MODEL_DICTIONARY, transform->size, area);
    g_autofree float *factors = g_memdup2(transform->atoms, sizeof(float) * area * area);
    g_autofree lapack_int *pivots = g_new(lapack_int, area);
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
    g_autoptr(SdModel) rows = sd_transform_flatten(transform);
    g_autoptr(SdModel) inverse = sd_transform_invert(rows);
    if (inverse && cblas_snrm2(rows->count * rows->count, inverse->atoms, 1) < LARGEST_INVERSE)
        return TRUE;
    g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                        _("The transform is singular, or too near it to denoise with"));
    return FALSE;
}

SdModel *sd_transform_as_dictionary(const SdModel *transform)
{
    g_autoptr(SdModel) rows = sd_transform_flatten(transform);
    SdModel *dictionary = sd_transform_invert(rows);
    const int area = transform->count;
    for (float *atom = dictionary->atoms; atom < dictionary->atoms + area * area; atom += area)
        cblas_sscal(area, 1 / cblas_snrm2(area, atom, 1), atom, 1);
    return dictionary;
}
