#include "dictionary/fourier.h"

#include <fftw3.h>
#include <glib/gi18n-lib.h>

int sd_fourier_side(int pixels)
{
    for (int side = sd_round_up(pixels, 2 * SD_STRIP_ROWS);; side += 2 * SD_STRIP_ROWS) {
        const int odd_part = side / (side & -side);
        if (odd_part <= 5)
            return side;
    }
}

SdFourier *sd_fourier_new(int side)
{
    SdFourier *fourier = g_new(SdFourier, 1);
    fourier->side = side;
    fourier->grid = 2 * (gsize)side * side;
    fourier->strip = 2 * (gsize)side * SD_STRIP_ROWS;

    /* The lock is FFTW's own, so it also covers another copy of the core in this process. */
    fftwf_make_planner_thread_safe();
    SD_STRIP(strip, fourier); /* an estimate looks only at the arrays' alignment */
    fftwf_complex *in = (fftwf_complex *)strip, *out = in + side;
    /* A measured plan can differ from run to run, and the last bits of the result with it. */
    for (int direction = 0; direction < 2; direction++)
        fourier->plans[direction] = fftwf_plan_dft_1d(
            side, in, out, direction == SD_TO_FREQUENCY ? FFTW_FORWARD : FFTW_BACKWARD,
            FFTW_ESTIMATE);
    return fourier;
}

void sd_fourier_free(SdFourier *fourier)
{
    fftwf_destroy_plan(fourier->plans[SD_TO_FREQUENCY]);
    fftwf_destroy_plan(fourier->plans[SD_TO_SPACE]);
    g_free(fourier);
}

float *sd_grids_new(const SdFourier *fourier, int count, GError **error)
{
    if (!fourier->plans[SD_TO_FREQUENCY] || !fourier->plans[SD_TO_SPACE]) {
        g_set_error(error, SD_ERROR, SD_ERROR_LIMIT, _("FFTW has no plan for a side of %d"),
                    fourier->side);
        return NULL;
    }
    float *grids = sd_floats_new(count * fourier->grid, error);
    return grids ? memset(grids, 0, count * fourier->grid * sizeof(float)) : NULL;
}

void sd_fourier_rows(const SdFourier *fourier, SdDirection direction, const float *in, float *out)
{
    /* Asked for several rows at once, FFTW's estimate picks slower plans. */
    for (gsize at = 0; at < fourier->strip; at += 2 * (gsize)fourier->side)
        fftwf_execute_dft(fourier->plans[direction], (fftwf_complex *)(in + at),
                          (fftwf_complex *)(out + at));
}

void sd_fourier_columns(const SdFourier *fourier, SdDirection direction, const float *grid,
                        gsize offset, float *out)
{
    SD_STRIP(strip, fourier);
    sd_dictionary_kernels()->transpose(strip, grid + offset / fourier->side, fourier->side);
    sd_fourier_rows(fourier, direction, strip, out);
}

void sd_fourier_grid(const SdFourier *fourier, SdDirection direction, const float *in, float *out,
                     float *scratch)
{
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sd_fourier_rows(fourier, direction, in + at, scratch + at);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sd_fourier_columns(fourier, direction, scratch, at, out + at);
}

void sd_fourier_from_rows(const SdFourier *fourier, const float *pixels, int stride,
                          float *spectrum, float *scratch)
{
    const gsize side = fourier->side;
    const float scale = 2.0f / (float)fourier->grid;
    for (gsize y = 0; y < side; y++)
        for (gsize x = 0; x < side; x++) {
            spectrum[2 * (y * side + x)] = scale * pixels[y * stride + x];
            spectrum[2 * (y * side + x) + 1] = 0;
        }
    sd_fourier_grid(fourier, SD_TO_FREQUENCY, spectrum, spectrum, scratch);
}

void sd_fourier_keep_real(const SdFourier *fourier, float *spectrum)
{
    const gsize side = fourier->side;
    for (gsize row = 0; row <= side / 2; row++) {
        float *here = spectrum + 2 * side * row;
        float *opposite = spectrum + 2 * side * ((side - row) % side);
        for (gsize column = 0; column < side; column++) {
            float *a = here + 2 * column, *b = opposite + 2 * (column ? side - column : 0);
            const float real = (a[0] + b[0]) / 2, imaginary = (a[1] - b[1]) / 2;
            a[0] = b[0] = real;
            a[1] = imaginary;
            b[1] = -imaginary;
        }
    }
}

double sd_fourier_energy(const SdFourier *fourier, const float *spectrum)
{
    double sum = 0;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sum += sd_dictionary_kernels()->squared_norm(spectrum + at, fourier->strip);
    return sum * fourier->side * fourier->side;
}
