#include "denoise.h"

#include "job.h"

#include <glib/gi18n-lib.h>

/* For an even progress bar: analysis reads a bounded sample, and takes about as long as denoising
 * this many pixels. */
#define ANALYSIS_PIXELS 5e5

gboolean denoise_can_make_layer(Drawable drawable)
{
    return gimp_item_is_layer(GIMP_ITEM(drawable)) &&
           !gimp_layer_is_floating_sel(GIMP_LAYER(drawable));
}

/* A lock on a group covers all that is in it, and one on a layer covers its mask. */
static gboolean is_locked(Drawable drawable)
{
    if (drawable == NO_OBJECT)
        return FALSE;
    if (gimp_item_get_lock_content(GIMP_ITEM(drawable)))
        return TRUE;
    if (gimp_item_is_layer_mask(GIMP_ITEM(drawable)))
        return is_locked(GIMP_DRAWABLE(gimp_layer_from_mask(GIMP_LAYER_MASK(drawable))));
    return is_locked(GIMP_DRAWABLE(gimp_item_get_parent(GIMP_ITEM(drawable))));
}

gboolean denoise_check_sources(const GPtrArray *sources, gboolean new_layer, GError **error)
{
    for (guint i = 0; i < sources->len; i++) {
        Drawable drawable = ((const Source *)sources->pdata[i])->drawable;
        if (gimp_item_is_group(GIMP_ITEM(drawable)))
            return source_refuse(drawable, _("“%s” is a layer group. Select the layers in it."),
                                 error);
        if (is_locked(drawable))
            return source_refuse(drawable, _("The pixels of “%s” are locked."), error);
        if (new_layer && !denoise_can_make_layer(drawable))
            return source_refuse(
                drawable, _("“%s” is not an ordinary layer, so its result cannot be a new layer."),
                error);
    }
    return TRUE;
}

static double pixels_in(const GeglRectangle *rect)
{
    return (double)rect->width * rect->height;
}

static gboolean has_work(const Source *source, const SdPreset *preset)
{
    return !gegl_rectangle_is_empty(&source->bounds) &&
           !sd_settings_change_nothing(&preset->settings, source->bridge->image.channels);
}

/* Leaves the result in the target's shadow buffer, which is no part of the image. */
static gboolean fill_shadow(const Source *source, Drawable target, const SdPreset *preset,
                            SdAnalysis *known, const SdJob *job, GError **error)
{
    const SdBridge *bridge = source->bridge;
    const double sample = known ? 0 : MIN(ANALYSIS_PIXELS, pixels_in(&bridge->area));
    const double share = sample / (sample + pixels_in(&source->bounds));
    JobPart first = {job, 0, share}, second = {job, share, 1};
    const SdJob analysing = job_part(&first), applying = job_part(&second);

    g_autoptr(SdAnalysis) analysis =
        known ? sd_analysis_ref(known) : sd_analyse(&bridge->image, preset, &analysing, error);
    if (!analysis)
        return FALSE;
    g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(target);
    return sd_bridge_apply(bridge, analysis, &preset->settings, &source->bounds, shadow, &applying,
                           error);
}

static void insert_above(Image image, Drawable layer, Drawable original)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(original));
    g_autofree char *new_name = g_strdup_printf(_("%s, denoised"), name);
    gimp_item_set_name(GIMP_ITEM(layer), new_name);
    gimp_image_insert_layer(image, GIMP_LAYER(layer),
                            GIMP_LAYER(gimp_item_get_parent(GIMP_ITEM(original))),
                            gimp_image_get_item_position(image, GIMP_ITEM(original)));
}

static void commit(const GPtrArray *sources, const Drawable *targets, const Recipe *recipe)
{
    Image image = gimp_item_get_image(GIMP_ITEM(targets[0]));
    gimp_image_undo_group_start(image);
    /* GIMP merges a result only into the selection, so one that limits nothing is put aside. */
    Drawable put_aside = NO_OBJECT;
    if (((const Source *)sources->pdata[0])->covers_all) {
        put_aside = GIMP_DRAWABLE(gimp_selection_save(image));
        gimp_selection_none(image);
    }
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        const GeglRectangle *bounds = &source->bounds;
        if (recipe->new_layer)
            insert_above(image, targets[i], source->drawable);
        if (has_work(source, recipe->preset)) {
            gimp_drawable_merge_shadow(targets[i], TRUE);
            gimp_drawable_free_shadow(targets[i]);
            gimp_drawable_update(targets[i], bounds->x, bounds->y, bounds->width, bounds->height);
        }
    }
    if (put_aside != NO_OBJECT) {
        gimp_image_select_item(image, GIMP_CHANNEL_OP_REPLACE, GIMP_ITEM(put_aside));
        gimp_image_remove_channel(image, GIMP_CHANNEL(put_aside));
    }
    gimp_image_undo_group_end(image);
    gimp_displays_flush();
}

/* Cancel in GIMP kills the plug-in, so nothing touches the image until all results are ready. */
gboolean denoise_sources(const GPtrArray *sources, const Recipe *recipe, SdAnalysis *analysis,
                         const SdJob *job, GError **error)
{
    if (!denoise_check_sources(sources, recipe->new_layer, error))
        return FALSE;
    double total = 1, done = 0;
    for (guint i = 0; i < sources->len; i++)
        total += pixels_in(&((const Source *)sources->pdata[i])->bounds);

    g_autofree Drawable *targets = g_new(Drawable, sources->len);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        targets[i] = recipe->new_layer
                         ? GIMP_DRAWABLE(gimp_layer_copy(GIMP_LAYER(source->drawable)))
                         : source->drawable;
        JobPart part = {job, done / total, (done + pixels_in(&source->bounds)) / total};
        done += pixels_in(&source->bounds);
        const SdJob step = job_part(&part);
        if (has_work(source, recipe->preset) &&
            !fill_shadow(source, targets[i], recipe->preset, i == 0 ? analysis : NULL, &step,
                         error)) {
            for (guint copy = 0; recipe->new_layer && copy <= i; copy++)
                gimp_item_delete(GIMP_ITEM(targets[copy]));
            return FALSE;
        }
    }
    commit(sources, targets, recipe);
    return TRUE;
}
