/* Small dense matrices for the SVR tests, by plain loops that share nothing with the learner. */
#pragma once

#include <glib.h>
#include <lapacke.h>
#include <math.h>

static inline double gaussian(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static inline double *gaussians(GRand *random, int count)
{
    double *values = g_new(double, count);
    for (int i = 0; i < count; i++)
        values[i] = gaussian(random);
    return values;
}

/* A·Bᵀ, where both have m rows of this length. */
static inline double *times_transpose(int m, int length, const double *a, const double *b)
{
    double *product = g_malloc0_n((gsize)m * m, sizeof(double));
    for (int i = 0; i < m * m; i++)
        for (int k = 0; k < length; k++)
            product[i] += a[i / m * length + k] * b[i % m * length + k];
    return product;
}

static inline double *random_rotation(GRand *random, int m)
{
    double *q = gaussians(random, m * m);
    g_autofree double *tau = g_new(double, m);
    g_assert_cmpint(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, m, m, q, m, tau), ==, 0);
    g_assert_cmpint(LAPACKE_dorgqr(LAPACK_COL_MAJOR, m, m, m, q, m, tau), ==, 0);
    return q;
}

/* By the eigenvalues of WWᵀ. */
static inline double condition_number(int m, const double *w)
{
    g_autofree double *square = times_transpose(m, m, w, w), *values = g_new(double, m);
    g_assert_cmpint(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', m, square, m, values), ==, 0);
    return sqrt(values[m - 1] / values[0]);
}

static inline void assert_close(int count, const double *a, const double *b, double tolerance)
{
    for (int i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(a[i], b[i], tolerance);
}
