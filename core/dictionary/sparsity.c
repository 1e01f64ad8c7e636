#include "dictionary/sparsity.h"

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

int sd_l0_infinity(const float *non_zeros, int side, int size)
{
    const int window = MIN(2 * size - 1, side);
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
