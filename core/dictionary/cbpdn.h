/* Convolutional basis pursuit denoising by ADMM (Wohlberg, 2016), on one periodic square image:
 *
 *     minimise ½‖Dx − s‖² + λ‖wx‖₁, where Dx = Σ dₖ∗xₖ
 *
 * ADMM splits x from a copy y, ties them by a scaled dual variable u, and repeats three steps:
 *
 *     1. x = (DᴴD + ρI)⁻¹(Dᴴs + ρ(y − u))     the linear step
 *     2. v = αx + (1 − α)y + u                over-relaxation
 *     3. y = soft(v, λw/ρ) and u = v − y      the shrinkage and the dual step
 *
 * Step 3 makes both y and u functions of v, so only v is stored. The linear step needs only their
 * syntheses Dy and Du, which are one image each. */
#pragma once

#include "dictionary/code.h"

typedef struct {
    const SdBank *bank; /* borrowed */

    /* The caller sets these. */
    float *signal;        /* the spectrum of s, as sd_fourier_from_pixels() makes it */
    float lambda;         /* λ */
    float relaxation;     /* α */
    const float *weights; /* w in space, one grid for each pair; NULL for 1 */

    /* The last iteration left these. */
    float *v;        /* in space, one grid for each pair */
    float threshold; /* the λ/ρ that splits v into y and u */
    SdCode *code;    /* y */
    float *dy, *du;  /* the spectra of Dy, which is the reconstruction, and of Du */
    float rho;
    float u_scale; /* what u has yet to be multiplied by, after a change of ρ */

    float *residual; /* the r of the linear step */
    float *scratch;  /* two grids that are free between calls */
} SdCbpdn;

/* Starts from zeros, with the ρ and the α that suit a problem solved to the end. */
SdCbpdn *sd_cbpdn_new(const SdBank *bank, float lambda, GError **error);
void sd_cbpdn_free(SdCbpdn *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdCbpdn, sd_cbpdn_free)

/* Starts again with u = 0, and with the y that minimises ‖Dy − s‖² + ρ‖y‖², which is then v itself.
 * `code` is out of date until the next iteration. */
void sd_cbpdn_start_dense(SdCbpdn *solver);
/* Sets one filter's part of y and u to zero. Call sd_cbpdn_follow_bank() afterwards. */
void sd_cbpdn_forget(SdCbpdn *solver, int filter);
/* Finds Dy and Du anew. Call this after the bank's filters have changed. */
void sd_cbpdn_follow_bank(SdCbpdn *solver);
void sd_cbpdn_set_rho(SdCbpdn *solver, float rho);

void sd_cbpdn_iterate(SdCbpdn *solver);
/* Iterates, adapting ρ, until both relative residuals are below the tolerance. Returns the
 * iterations. */
int sd_cbpdn_solve(SdCbpdn *solver, int most_iterations, double tolerance);

/* Returns one pair of the maps y in space, in the first scratch grid, and adds the weighted ℓ1 norm
 * of each to `l1`. */
float *sd_cbpdn_maps(SdCbpdn *solver, int pair, double l1[2]);
/* The spectrum of Dy − s. */
void sd_cbpdn_misfit(const SdCbpdn *solver, float *out);
/* The objective at y. */
double sd_cbpdn_objective(SdCbpdn *solver);
