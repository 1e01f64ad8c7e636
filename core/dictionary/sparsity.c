#include "dictionary/sparsity.h"

/* Returns a grid whose two parts add up to the non-zeros at each pixel. */
static const float *count_non_zeros(SdCbpdn *solver)
{
    const gsize grid = solver->bank->fourier->grid;
    float *counts = memset(solver->scratch + grid, 0, grid * sizeof(float));
    double l1[2] = {0};
    for (int pair = 0; pair < solver->bank->pairs; pair++) {
        const float *maps = sd_cbpdn_maps(solver, pair, l1);
        for (gsize i = 0; i < grid; i++)
            counts[i] += (float)(maps[i] != 0);
    }
    return counts;
}

static void add_row(int *columns, const float *non_zeros, int side, int y, int sign)
{
    const float *row = non_zeros + 2 * (gsize)side * (y % side);
    for (gsize x = 0; x < (gsize)side; x++)
        columns[x] += sign * (int)(row[2 * x] + row[2 * x + 1]);
}

static int fullest_window(const int *columns, int side, int window)
{
    int sum = 0, most = 0;
    for (int x = 0; x < window; x++)
        sum += columns[x];
    for (int x = 0; x < side; x++) {
        most = MAX(most, sum);
        sum += columns[x + window < side ? x + window : x + window - side] - columns[x];
    }
    return most;
}

int sd_l0_infinity(SdCbpdn *solver)
{
    const float *non_zeros = count_non_zeros(solver);
    const int side = solver->bank->fourier->side;
    const int window = MIN(2 * solver->bank->model->size - 1, side);
    g_autofree int *columns = g_new0(int, side);
    for (int y = 0; y < window; y++)
        add_row(columns, non_zeros, side, y, 1);
    int most = 0;
    for (int y = 0; y < side; y++) {
        const int here = fullest_window(columns, side, window);
        most = MAX(most, here);
        add_row(columns, non_zeros, side, y + window, 1);
        add_row(columns, non_zeros, side, y, -1);
    }
    return most;
}
