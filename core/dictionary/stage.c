#include "dictionary/cbpdn.h"
#include "dictionary/dictionary.h"
#include "dictionary/filters.h"
#include "dictionary/lowpass.h"
#include <math.h>

typedef struct {
    SdFourier *fourier;
    SdBank *bank;
    int margin, iterations, planes;
    float *colour[3];
    float sigma[3][258], coef[3][258];
} Stage;

static void stage_free(gpointer data)
{
    Stage *s = data;
    sd_bank_free(s->bank);
    sd_fourier_free(s->fourier);
    for (int p = 0; p < s->planes; p++)
        sd_floats_free(s->colour[p]);
    g_free(s);
}

static void gather(const SdPlanes *in, int p, int side, float *out)
{
    int w = in->rect.width, h = in->rect.height;
    for (int y = 0; y < side; y++) {
        int yy = y % (2 * h);
        yy = yy < h ? yy : 2 * h - 1 - yy;
        const float *row = sd_planes_at(in, p, in->rect.x, in->rect.y + yy);
        memcpy(out + y * side, row, w * 4);
        for (int x = w; x < side; x++) {
            int xx = x % (2 * w);
            out[y * side + x] = row[xx < w ? xx : 2 * w - 1 - xx];
        }
    }
}

static void blur(float *restrict out, float *restrict in, float *restrict tmp, int side, float a)
{
    const int n = 2 * side * side, r = 2 * side;
    const float b = 1 - 2 * a;
    for (int i = 0; i < r; i++)
        tmp[i] = in[i], tmp[n - r + i] = in[n - r + i];
    for (int i = r; i < n - r; i++)
        tmp[i] = b * in[i] + a * (in[i - r] + in[i + r]);
    out[0] = tmp[0];
    out[1] = tmp[1];
    out[n - 1] = tmp[n - 1];
    out[n - 2] = tmp[n - 2];
    for (int i = 2; i < n - 2; i++)
        out[i] = b * tmp[i] + a * (tmp[i - 2] + tmp[i + 2]);
}

static gboolean run(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const Stage *s = data;
    const SdFourier *f = s->fourier;
    const int side = f->side, area = side * side, pairs = s->bank->pairs;
    const gsize grid = f->grid;
    g_autoptr(SdCbpdn) c = sd_cbpdn_new(s->bank, 1, error);
    g_autoptr(SdFloats) mem = sd_floats_new(grid * (2 * pairs + 7), error);
    float *weights = mem, *guide = mem + grid * pairs, *pilot = guide + grid * pairs,
          *tmp = pilot + area, *gain = pilot + grid, *spec = gain + grid, *dy0 = spec + grid,
          *b1 = dy0 + grid, *b2 = b1 + grid, *all = b2 + grid;
    gather(in[2], 0, side, tmp);
    for (int i = 0; i < area; i++)
        gain[2 * i] = gain[2 * i + 1] = tmp[i];
    c->weights = weights;
    const float K = s->bank->count / 24.f;
    for (int p = 0; p < s->planes; p++) {
        gather(in[1], p, side, pilot);
        memcpy(tmp, pilot, area * 4);
        sd_lowpass(tmp, side, side, 5);
        for (int i = 0; i < area; i++)
            tmp[i] = pilot[i] - tmp[i];
        sd_fourier_from_pixels(f, tmp, c->signal, c->scratch[0]);
        c->noise_colour = 0 ? s->colour[p] : NULL;
        c->rho = K * 3;
        c->u_scale = 1;
        sd_cbpdn_start_dense(c);
        c->noise_colour = s->colour[p];
        const float own = .3, near = 1, share = 0.01 / s->bank->count, lg = p ? .05 : 0, pw = 1,
                    bl = .3;
        const int twice = 0;
        memset(all, 0, grid * 4);
        for (int q = 0; q < pairs; q++) {
            float *restrict m = sd_cbpdn_maps(c, q), *restrict w = weights + q * grid;
            const float n0 = 1 / s->coef[p][2 * q], n1 = 1 / s->coef[p][2 * q + 1];
            for (gsize i = 0; i < grid; i += 2)
                m[i] *= m[i] * n0, m[i + 1] *= m[i + 1] * n1;
            blur(b1, m, b2, side, bl);
            if (twice) {
                blur(w, b1, b2, side, bl);
                blur(b1, w, b2, side, bl);
            }
            for (gsize i = 0; i < grid; i++)
                w[i] = own * m[i] + near * b1[i], all[i] += b1[i];
        }
        for (int i = 0; i < area; i++)
            all[2 * i] = all[2 * i + 1] = share * (all[2 * i] + all[2 * i + 1]);
        for (gsize i = 0; i < grid; i++)
            b1[i] = sqrtf(gain[i]), b2[i] = 1 / gain[i];
        for (int q = 0; q < pairs; q++) {
            float *restrict w = weights + q * grid, *restrict g = guide + q * grid;
            if (p == 0)
                for (gsize i = 0; i < grid; i++)
                    g[i] = w[i] += all[i];
            else
                for (gsize i = 0; i < grid; i++)
                    w[i] += all[i] + lg * g[i];
            if (pw > 0.75f)
                for (gsize i = 0; i < grid; i++)
                    w[i] = b1[i] / (1 + w[i] * b2[i]);
            else
                for (gsize i = 0; i < grid; i++)
                    w[i] = b1[i] / sqrtf(1 + w[i] * b2[i]);
            const float n0 = s->sigma[p][2 * q], n1 = s->sigma[p][2 * q + 1];
            for (gsize i = 0; i < grid; i += 2)
                w[i] *= n0, w[i + 1] *= n1;
        }
        gather(in[0], p, side, tmp);
        for (int i = 0; i < area; i++)
            tmp[i] -= pilot[i];
        sd_fourier_from_pixels(f, tmp, spec, c->scratch[0]);
        const float beta = .8, mix = .6, back = 0;
        for (gsize i = 0; i < grid; i++)
            c->signal[i] = c->dy[i] + beta * spec[i], dy0[i] = c->dy[i];
        c->rho = K * 10;
        c->lambda = 2;
        c->relaxation = 1.5;
        for (int i = 0; i < (int)s->iterations; i++) {
            sd_cbpdn_iterate(c);
            sd_cbpdn_set_rho(c, c->rho * 1);
            c->lambda *= 1;
        }
        for (gsize i = 0; i < grid; i++)
            spec[i] = mix * (c->dy[i] - dy0[i]) + back * spec[i];
        sd_fourier_grid(f, SD_TO_SPACE, spec, spec, c->scratch[0]);
        for (int y = 0; y < out->rect.height; y++)
            for (int x = 0; x < out->rect.width; x++) {
                int i = (y + s->margin) * side + x + s->margin;
                *sd_planes_at(out, p, out->rect.x + x, out->rect.y + y) = pilot[i] + spec[2 * i];
            }
    }
    return TRUE;
}

gboolean sd_dictionary_stage(SdStage *stage, const SdNoisyImage *image, SdStage *pilot,
                             const SdModel *dictionary, const SdSettings *settings, GError **error)
{
    Stage *s = g_new0(Stage, 1);
    s->margin = 12;
    s->iterations = settings->iterations;
    s->planes = image->noisy->planes;
    const int side = 128;
    s->fourier = sd_fourier_new(side);
    s->bank = sd_bank_from_model(s->fourier, dictionary, error);
    const gsize grid = s->fourier->grid;
    const int area = side * side;
    g_autoptr(SdFloats) g = sd_grids_new(s->fourier, 4, error);
    for (int p = 0; p < s->planes; p++) {
        float *col = s->colour[p] = sd_grids_new(s->fourier, 1, error), *den = g + 2 * grid;
        double ref = 0, sum = 0;
        for (int i = 0; i < area; i++) {
            int a = i / side, d = i % side;
            den[i] = sd_spectrum_at(&image->spectra[p], (a > side / 2 ? a - side : a) / (float)side,
                                    (d > side / 2 ? d - side : d) / (float)side);
            ref += den[i] * s->bank->power[2 * i];
            sum += s->bank->power[2 * i];
        }
        ref /= sum;
        const float gamma = .5, fl = .05, ra = 3 * dictionary->count / 24.f, cola = 0, dual = 1;
        for (int i = 0; i < area; i++)
            col[2 * i] = col[2 * i + 1] = powf((den[i] / ref + fl) / (1 + fl), gamma);
        SdBank one = {s->fourier, dictionary->size, 1, 1, g, NULL};
        s->sigma[p][dictionary->count] = s->coef[p][dictionary->count] = 1;
        for (int k = 0; k < dictionary->count; k++) {
            sd_bank_put_pair(&one, 0, sd_filter_at(dictionary, k), g + grid);
            double v = 0, w = 0, v0 = 0;
            for (int i = 0; i < area; i++) {
                float e = (g[2 * i] * g[2 * i] + g[2 * i + 1] * g[2 * i + 1]) * den[i],
                      h = s->bank->power[2 * i] + ra * (cola ? col[2 * i] : 1);
                v += e / (col[2 * i] * col[2 * i]);
                w += e / (h * h);
                v0 += e;
            }
            s->sigma[p][k] = sqrt((0 ? v0 : v) / area);
            s->coef[p][k] =
                dual ? w / area : v0 / area / (1e4 * dictionary->count * dictionary->count / 576);
        }
    }
    *stage = (SdStage){
        .planes = s->planes,
        .inputs = {{image->noisy, s->margin}, {pilot, s->margin}, {image->gain, s->margin}},
        .fixed_tile = side - 2 * s->margin,
        .run = run,
        .data = s,
        .free_data = stage_free};
    return TRUE;
}
