/* The second phase: denoise a rectangle. */
#include "noise/noise.h"
#include "pipeline/analysis.h"

#include <glib/gi18n-lib.h>

static gboolean check_rect(const SdImage *image, const SdAnalysis *analysis, const SdRect *rect,
                           GError **error)
{
    if (!sd_image_check(image, error))
        return FALSE;
    g_return_val_if_fail(analysis->survey.frame.encoding.channels == image->channels, FALSE);
    if (rect->x < 0 || rect->y < 0 || rect->width < 0 || rect->height < 0 ||
        rect->width > image->width - rect->x || rect->height > image->height - rect->y) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("The area to denoise does not lie inside the image"));
        return FALSE;
    }
    return TRUE;
}

gboolean sd_apply(const SdImage *image, const SdAnalysis *analysis, const SdSettings *settings,
                  const SdRect *rect, SdWriteFunc write, gpointer write_data, const SdJob *job,
                  GError **error)
{
    if (!check_rect(image, analysis, rect, error) || !sd_settings_check(settings, error))
        return FALSE;
    g_autoptr(SdChain) chain = sd_denoising_chain(image, analysis, settings, error);
    return chain && sd_chain_run(chain, *rect, write, write_data, job, error);
}

gboolean sd_map_noise(const SdImage *image, const SdAnalysis *analysis, const SdRect *rect,
                      SdWriteFunc write, gpointer write_data, const SdJob *job, GError **error)
{
    if (!check_rect(image, analysis, rect, error))
        return FALSE;
    g_autoptr(SdChain) chain = sd_noise_map_chain(image, &analysis->survey);
    return sd_chain_run(chain, *rect, write, write_data, job, error);
}
