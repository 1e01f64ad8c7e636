/* Convolutional basis pursuit denoising by ADMM (Wohlberg, 2016), on one periodic square image:
 *
 *     minimise ½‖Σ dₖ∗xₖ − s‖² + λ Σ‖wₖ xₖ‖₁
 *
 * The maps live in the frequency domain, paired as the bank's filters are, and visit space only to
 * be thresholded. */
#pragma once

#include "dictionary/bank.h"

typedef struct {
    const SdBank *bank; /* borrowed */

    /* The caller's to set. */
    float *signal; /* the spectrum of s, as sd_fourier_from_pixels() makes it */
    float lambda, relaxation;
    const float *weights; /* w in space, one grid for each pair; NULL for 1 */
    float *non_zeros; /* or NULL: a grid whose two parts add up to the non-zeros at each pixel */

    /* What the last iteration left. */
    float *y, *u;   /* the sparse code and the scaled dual variable, one grid for each pair */
    float *dy, *du; /* their syntheses; dy is the spectrum of the reconstruction */
    double *l1;     /* of each weighted map */
    float rho, u_scale;

    float *scratch[2]; /* grids that are free between calls */
    float *correction, *old_y, *old_u;
} SdCbpdn;

/* Starts from zeros, with the ρ and the relaxation that suit a problem solved to the end. */
SdCbpdn *sd_cbpdn_new(const SdBank *bank, float lambda, GError **error);
void sd_cbpdn_free(SdCbpdn *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdCbpdn, sd_cbpdn_free)

/* Starts again, from the code that minimises ‖Dy − s‖² + ρ‖y‖². */
void sd_cbpdn_start_dense(SdCbpdn *solver);
/* Sets one filter's part of y and u to zero. Call sd_cbpdn_follow_bank() afterwards. */
void sd_cbpdn_forget(SdCbpdn *solver, int filter);
/* Call after the bank's filters have changed. */
void sd_cbpdn_follow_bank(SdCbpdn *solver);
void sd_cbpdn_set_rho(SdCbpdn *solver, float rho);

void sd_cbpdn_iterate(SdCbpdn *solver);
/* Iterates, adapting ρ, until both relative residuals are below the tolerance. Returns the
 * iterations. */
int sd_cbpdn_solve(SdCbpdn *solver, int most_iterations, double tolerance);

/* One pair of the maps y in space, in a scratch grid. */
float *sd_cbpdn_maps(SdCbpdn *solver, int pair);
/* The spectrum of Σ dₖ∗yₖ − s. */
void sd_cbpdn_misfit(const SdCbpdn *solver, float *out);
/* The objective at y. */
double sd_cbpdn_objective(SdCbpdn *solver);
