/* How much of the noise falls on a frequency or a filter. */
#include "base/pool.h"
#include "noise/noise.h"

#include <cblas.h>
#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE
};

float sd_dct_weight(int frequency, int position, int side)
{
    return (float)(sqrt((frequency ? 2.0 : 1.0) / side) *
                   cos(G_PI * frequency * (2 * position + 1) / (2 * side)));
}

float sd_spectrum_band(const SdSpectrum *spectrum, int lowest, int highest)
{
    float sum = 0, count = 0;
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
        if (bin / SIDE + bin % SIDE >= lowest && bin / SIDE + bin % SIDE <= highest) {
            sum += spectrum->variance[bin];
            count++;
        }
    return sum / count;
}

float sd_spectrum_peakedness(const SdSpectrum *spectrum)
{
    double sum = 0, squares = 0;
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
        sum += spectrum->variance[bin];
        squares += (double)spectrum->variance[bin] * spectrum->variance[bin];
    }
    return sum > 0 ? (float)(SD_SPECTRUM_BINS * squares / (sum * sum)) : 1;
}

/* Bin k is centred on k/16 cycles a pixel. */
float sd_spectrum_at(const SdSpectrum *spectrum, float across, float down)
{
    const float u = MIN(fabsf(across) * 2 * SIDE, SIDE - 1),
                v = MIN(fabsf(down) * 2 * SIDE, SIDE - 1);
    const int column = MIN((int)u, SIDE - 2), row = MIN((int)v, SIDE - 2);
    const float right = u - (float)column, lower = v - (float)row;
    const float *bin = &spectrum->variance[row * SIDE + column];
    return (1 - lower) * ((1 - right) * bin[0] + right * bin[1]) +
           lower * ((1 - right) * bin[SIDE] + right * bin[SIDE + 1]);
}

/* The DCT nearly decorrelates stationary noise, so the variance is the filter's energy in each of
 * its own DCT coefficients times the density there. */
float sd_spectrum_on_filter(const SdSpectrum *spectrum, const float *filter, int size)
{
    SD_SERIAL_BLAS;
    const int area = size * size;
    g_autofree float *dct = g_new(float, 3 * (gsize)area);
    float *half_way = dct + area, *coefficients = half_way + area;
    for (int i = 0; i < area; i++)
        dct[i] = sd_dct_weight(i / size, i % size, size);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, dct, size, filter,
                size, 0, half_way, size);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size, size, size, 1, half_way, size, dct,
                size, 0, coefficients, size);

    const float step = 0.5f / (float)size;
    float variance = 0;
    for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++)
            variance += coefficients[v * size + u] * coefficients[v * size + u] *
                        sd_spectrum_at(spectrum, (float)u * step, (float)v * step);
    return variance;
}
