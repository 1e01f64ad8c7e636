#include "dictionary/code.h"

#include "dictionary/filters.h"

/* In units of one tap of a filter: what a pixel costs by way of the FFT, and what a non-zero costs
 * beside its taps. */
enum {
    PIXEL_COST = 24,
    NON_ZERO_COST = 64,
};

SdCode *sd_code_new(const SdBank *bank, GError **error)
{
    const int side = bank->fourier->side, size = bank->model->size;
    const int capacity = (int)((gint64)side * side * PIXEL_COST / (size * size + NON_ZERO_COST));
    SdCode *code = g_new(SdCode, 1);
    *code = (SdCode){bank->fourier, bank->pairs, capacity, g_new0(int, bank->pairs)};
    /* These are not cleared, so the spectra that are never needed take no memory. */
    code->spectra = sd_floats_new(bank->pairs * bank->fourier->grid, error);
    const gsize list_floats = capacity * sizeof(SdNonZero) / sizeof(float);
    if (code->spectra)
        code->lists = (SdNonZero *)sd_floats_new(bank->pairs * list_floats, error);
    if (code->lists)
        code->canvas =
            sd_planes_new((SdRect){-(size / 2), -(size / 2), side + size, side + size}, 1, error);
    if (!code->canvas)
        g_clear_pointer(&code, sd_code_free);
    return code;
}

void sd_code_free(SdCode *code)
{
    if (!code)
        return;
    g_free(code->counts);
    sd_floats_free((float *)code->lists);
    sd_floats_free(code->spectra);
    sd_planes_free(code->canvas);
    g_free(code);
}

static int listed_pairs(const SdCode *code)
{
    int count = 0;
    for (int pair = 0; pair < code->pairs; pair++)
        count += sd_code_is_listed(code, pair);
    return count;
}

static float *canvas_row(const SdCode *code, int y)
{
    return sd_planes_at(code->canvas, 0, 0, y);
}

/* The image is periodic. Folding adds each pixel of the canvas's margin to its twin inside, and
 * otherwise the margin becomes a copy of the twins. */
static void wrap_margin(const SdCode *code, gboolean fold)
{
    const SdRect rect = code->canvas->rect;
    const int side = code->fourier->side;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        float *row = canvas_row(code, y), *twins = canvas_row(code, (y + side) % side);
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            x = row == twins && x == 0 ? side : x;
            float *twin = twins + (x < 0 ? x + side : x < side ? x : x - side);
            if (fold)
                *twin += row[x];
            else
                row[x] = *twin;
        }
    }
}

static SdListedPair listed_pair(const SdCode *code, const SdBank *bank, int pair)
{
    return (SdListedPair){.list = code->lists + (gsize)pair * code->capacity,
                          .count = code->counts[pair],
                          .side = code->fourier->side,
                          .canvas = code->canvas,
                          .filters = sd_filter_at(bank->model, 2 * pair),
                          .size = bank->model->size,
                          .filter_count = bank->model->count - 2 * pair};
}

static void draw_lists(SdCode *code, const SdBank *bank)
{
    sd_planes_zero(code->canvas);
    for (int pair = 0; pair < code->pairs; pair++)
        if (sd_code_is_listed(code, pair)) {
            const SdListedPair listed = listed_pair(code, bank, pair);
            sd_dictionary_kernels()->scatter(&listed);
        }
    wrap_margin(code, TRUE);
}

/* The real part of what this adds is the synthesis of the pairs that are not listed. */
static void add_spectra(const SdCode *code, const SdBank *bank, float *sum)
{
    for (int pair = 0; pair < code->pairs; pair++)
        if (!sd_code_is_listed(code, pair))
            sd_dictionary_kernels()->add_product(sum, sd_bank_pair(bank, pair),
                                                 sd_code_spectrum(code, pair), code->fourier->grid);
}

static void transform_canvas(const SdCode *code, float *out, float *scratch)
{
    sd_fourier_from_rows(code->fourier, canvas_row(code, 0), code->canvas->stride, out, scratch);
}

void sd_code_synthesise(SdCode *code, const SdBank *bank, float *out, float *scratch)
{
    if (listed_pairs(code) > 0) {
        draw_lists(code, bank);
        transform_canvas(code, out, scratch);
    } else {
        memset(out, 0, code->fourier->grid * sizeof(float));
    }
    if (listed_pairs(code) < code->pairs) {
        add_spectra(code, bank, out);
        sd_fourier_keep_real(code->fourier, out);
    }
}

void sd_code_draw(SdCode *code, const SdBank *bank, float *scratch)
{
    const SdFourier *fourier = code->fourier;
    draw_lists(code, bank);
    if (listed_pairs(code) == code->pairs)
        return;
    float *sum = memset(scratch, 0, fourier->grid * sizeof(float));
    add_spectra(code, bank, sum);
    sd_fourier_grid(fourier, SD_TO_SPACE, sum, sum, scratch + fourier->grid);
    for (int y = 0; y < fourier->side; y++) {
        float *row = canvas_row(code, y);
        for (int x = 0; x < fourier->side; x++, sum += 2)
            row[x] += *sum;
    }
}

double sd_code_canvas_energy(const SdCode *code)
{
    double sum = 0;
    for (int y = 0; y < code->fourier->side; y++)
        sum += sd_dictionary_kernels()->squared_norm(canvas_row(code, y), code->fourier->side);
    return sum;
}

void sd_code_draw_misfit(SdCode *code, const SdBank *bank, const float *pixels, float *scratch)
{
    const int side = code->fourier->side;
    sd_code_draw(code, bank, scratch);
    for (int y = 0; y < side; y++) {
        float *row = canvas_row(code, y);
        for (int x = 0; x < side; x++)
            row[x] -= *pixels++;
    }
    wrap_margin(code, FALSE);
    if (listed_pairs(code) < code->pairs)
        transform_canvas(code, scratch, scratch + code->fourier->grid);
}

void sd_code_correlate(const SdCode *code, int pair, const float *misfit, SdBank *sum)
{
    const SdListedPair listed = listed_pair(code, sum, pair);
    if (sd_code_is_listed(code, pair))
        sd_dictionary_kernels()->gather(&listed);
    else
        sd_dictionary_kernels()->add_correlation(
            sd_bank_pair(sum, pair), sd_code_spectrum(code, pair), misfit, code->fourier->grid);
}
