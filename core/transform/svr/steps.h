/* Steps (ii) to (v) of SVR, and the start. Matrices are m × m, by rows; `cross` is XYᵀ and `gram`
 * is YYᵀ. A step that returns FALSE met a failure in LAPACK, and leaves `w` undefined. */
#pragma once

#include <glib.h>

/* (ii) W = XYᵀ(YYᵀ + damping·I)⁻¹. */
gboolean sd_svr_estimate(int m, const double *cross, const double *gram, double damping, double *w);

/* Equation (2): moves falling singular values to the nearest ones whose ratio is at most α. */
void sd_svr_clamp_spectrum(int m, double alpha, double *sigma);
/* (iii) Does that to W's. */
gboolean sd_svr_relax(int m, double alpha, double *w);

/* (iv) W ← QW, with the orthonormal Q that brings QWY nearest to X. */
gboolean sd_svr_rotate(int m, const double *cross, double *w);

/* Equation (4), which is all of (ii) to (iv) when α = 1: the orthonormal W with WY nearest to X. */
gboolean sd_svr_orthonormal(int m, const double *cross, double *w);

/* (v) ‖W‖_F = 1. */
void sd_svr_normalise(int m, double *w);

/* The principal axes of the signals, strongest first, scaled to whiten them as far as α allows. */
gboolean sd_svr_whiten(int m, const double *gram, double alpha, double *w);

/* κ(W), or NaN. */
double sd_svr_condition_of(int m, const double *w);
