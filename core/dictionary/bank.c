#include "dictionary/bank.h"

#include "dictionary/filters.h"

SdBank *sd_bank_new(const SdFourier *fourier, SdModel *model, GError **error)
{
    SdBank bank = {fourier, .pairs = (model->count + 1) / 2};
    bank.spectra = sd_grids_new(fourier, bank.pairs + 1, error);
    if (!bank.spectra)
        return NULL;
    bank.model = sd_model_ref(model);
    bank.power = sd_bank_pair(&bank, bank.pairs);
    for (int pair = 0; pair < bank.pairs; pair++)
        sd_bank_put_pair(&bank, pair, bank.power);
    sd_bank_sum_power(&bank);
    return g_memdup2(&bank, sizeof bank);
}

void sd_bank_free(SdBank *bank)
{
    if (bank) {
        sd_floats_free(bank->spectra);
        sd_model_unref(bank->model);
    }
    g_free(bank);
}

void sd_bank_set_model(SdBank *bank, SdModel *model)
{
    g_autoptr(SdModel) last = bank->model;
    bank->model = sd_model_ref(model);
}

/* Where a filter's row or column lies on the grid. */
static gsize wrapped(const SdBank *bank, int position)
{
    const int offset = position - bank->model->size / 2;
    return offset < 0 ? offset + bank->fourier->side : offset;
}

static float *tap_at(const SdBank *bank, int filter, int x, int y)
{
    const gsize pixel = wrapped(bank, y) * bank->fourier->side + wrapped(bank, x);
    return sd_bank_pair(bank, filter / 2) + 2 * pixel + filter % 2;
}

static float sign_of(int filter)
{
    return filter % 2 ? -1 : 1;
}

/* Whether a strip of a grid in space holds any of the filters' rows. The rest need no transform. */
static gboolean holds_taps(const SdBank *bank, gsize at)
{
    const int first = (int)(at / 2 / bank->fourier->side);
    return first < bank->model->size - bank->model->size / 2 ||
           first + SD_STRIP_ROWS > bank->fourier->side - bank->model->size / 2;
}

void sd_bank_put_pair(SdBank *bank, int pair, float *scratch)
{
    const SdFourier *fourier = bank->fourier;
    float *grid = sd_bank_pair(bank, pair);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        memset((holds_taps(bank, at) ? grid : scratch) + at, 0, fourier->strip * sizeof(float));
    for (int k = 2 * pair; k < MIN(2 * pair + 2, bank->model->count); k++)
        for (int y = 0; y < bank->model->size; y++)
            for (int x = 0; x < bank->model->size; x++)
                *tap_at(bank, k, x, y) =
                    sign_of(k) * sd_filter_at(bank->model, k)[y * bank->model->size + x];
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        if (holds_taps(bank, at))
            sd_fourier_rows(fourier, SD_TO_FREQUENCY, grid + at, scratch + at);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sd_fourier_columns(fourier, SD_TO_FREQUENCY, scratch, at, grid + at);
}

void sd_bank_take_pair(SdBank *bank, int pair, float factor, float *scratch)
{
    float *grid = sd_bank_pair(bank, pair);
    const SdFourier *fourier = bank->fourier;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sd_fourier_rows(fourier, SD_TO_SPACE, grid + at, scratch + at);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        if (holds_taps(bank, at))
            sd_fourier_columns(fourier, SD_TO_SPACE, scratch, at, grid + at);
    for (int k = 2 * pair; k < MIN(2 * pair + 2, bank->model->count); k++)
        for (int y = 0; y < bank->model->size; y++)
            for (int x = 0; x < bank->model->size; x++)
                sd_filter_at(bank->model, k)[y * bank->model->size + x] +=
                    factor * sign_of(k) * *tap_at(bank, k, x, y);
}

void sd_bank_sum_power(SdBank *bank)
{
    const gsize grid = bank->fourier->grid;
    memset(bank->power, 0, grid * sizeof(float));
    for (int pair = 0; pair < bank->pairs; pair++)
        sd_dictionary_kernels()->add_correlation(bank->power, sd_bank_pair(bank, pair),
                                                 sd_bank_pair(bank, pair), grid);
    /* |D₁|² + |D₂|² is the mean of |C|² at f and at −f. */
    sd_fourier_keep_real(bank->fourier, bank->power);
    for (gsize i = 0; i < grid; i += 2)
        bank->power[i + 1] = bank->power[i];
}
