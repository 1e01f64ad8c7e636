/* sparse:denoise, the GEGL operation that GIMP 3 offers as a layer effect. */
#include "canvas.h"
#include "presets.h"
#include "sliders.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>

typedef struct {
    GeglOperationFilter parent;
    SdProperties properties;
    gboolean properties_changed;
    int input_changed;    /* atomic: GIMP paints on another thread */
    gboolean wants_input; /* this pass through the graph brings all of the input */
    SdCanvas *canvas;
    gboolean was_shown;
    guint showing, resting; /* the idle sources of show_values() and end_progress() */
} SparseDenoise;

typedef GeglOperationFilterClass SparseDenoiseClass;

GType sparse_denoise_get_type(void);
G_DEFINE_DYNAMIC_TYPE(SparseDenoise, sparse_denoise, GEGL_TYPE_OPERATION_FILTER)

/* GIMP sets properties one at a time, so what they add up to is known only afterwards. */
static gboolean show_values(gpointer data)
{
    SparseDenoise *self = data;
    if (sd_sliders_are_shown(data)) {
        sd_sliders_show(data, &self->properties);
        /* GIMP hides the box for an empty message only once it hears of a change. */
        if (!self->was_shown)
            g_object_notify(data, "problem");
        self->was_shown = TRUE;
    }
    self->showing = 0;
    return G_SOURCE_REMOVE;
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec)
{
    SparseDenoise *self = (SparseDenoise *)object;
    sd_properties_set(&self->properties, id, value);
    self->properties_changed = TRUE;
    if (!self->showing)
        self->showing = g_idle_add_full(G_PRIORITY_HIGH_IDLE, show_values, self, NULL);
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    sd_properties_get(&((SparseDenoise *)object)->properties, id, value);
}

static void prepare(GeglOperation *operation)
{
    const Babl *source = gegl_operation_get_source_format(operation, "input");
    const Babl *format = source ? sd_bridge_format(source) : babl_format("RGBA float");
    gegl_operation_set_format(operation, "input", format);
    gegl_operation_set_format(operation, "output", format);
}

/* Where the picture comes from. */
typedef struct {
    GeglNode *node;
    GeglRectangle area; /* in that node's coordinates */
    int x, y;           /* what takes those to ours */
    gboolean cut;       /* our own input is only a part of it, or is moved */
} Input;

static gboolean is_operation(GeglNode *node, const char *name)
{
    return node && g_strcmp0(gegl_node_get_operation(node), name) == 0;
}

/* With a selection, GIMP moves the layer and may crop it before it reaches an effect, though not
 * for an export. The noise must be measured on the same pixels for both, so this looks past that.
 */
static void look_past_selection(GeglOperation *operation, Input *input)
{
    GeglNode *effect = gegl_node_get_parent(operation->node);
    GeglNode *move = gegl_node_get_producer(input->node, "input", NULL);
    if (!effect ||
        g_object_get_data(G_OBJECT(effect), "gimp-gegl-node-underlying-operation") !=
            operation->node ||
        !is_operation(move, "gegl:translate") || gegl_node_get_parent(move) != effect)
        return;
    double x = 0, y = 0;
    gegl_node_get(move, "x", &x, "y", &y, NULL);
    GeglNode *layer = gegl_node_get_producer(move, "input", NULL);
    const GeglRectangle *area =
        gegl_operation_source_get_bounding_box(gegl_node_get_gegl_operation(move), "input");
    if (area && (x != 0 || y != 0 || !gegl_rectangle_equal(area, &input->area)))
        *input = (Input){layer, *area, (int)x, (int)y, TRUE};
}

/* FALSE for no input, and for an endless one such as a plain colour, which passes through. */
static gboolean find_input(GeglOperation *operation, Input *input)
{
    const GeglRectangle *box = gegl_operation_source_get_bounding_box(operation, "input");
    if (!box || gegl_rectangle_is_empty(box))
        return FALSE;
    *input = (Input){gegl_node_get_producer(operation->node, "input", NULL), *box};
    look_past_selection(operation, input);
    return MAX(input->area.width, input->area.height) <= SD_MAX_SIDE;
}

/* The noise and the model come from all of the input, so a change anywhere changes everything. */
static GeglRectangle get_invalidated_by_change(GeglOperation *operation,
                                               G_GNUC_UNUSED const char *pad,
                                               const GeglRectangle *changed)
{
    g_atomic_int_set(&((SparseDenoise *)operation)->input_changed, TRUE);
    const GeglRectangle *box = gegl_operation_source_get_bounding_box(operation, "input");
    GeglRectangle area = *changed;
    if (box && MAX(box->width, box->height) <= SD_MAX_SIDE)
        gegl_rectangle_bounding_box(&area, box, changed);
    return area;
}

/* All of the input once, then none: the operations before this one need not run for each chunk. */
static GeglRectangle get_required_for_output(GeglOperation *operation,
                                             G_GNUC_UNUSED const char *pad,
                                             const GeglRectangle *wanted)
{
    SparseDenoise *self = (SparseDenoise *)operation;
    if (g_atomic_int_compare_and_exchange(&self->input_changed, TRUE, FALSE))
        self->wants_input = TRUE;
    Input input;
    if (!find_input(operation, &input))
        return *wanted;
    if (!self->canvas ||
        !gegl_rectangle_equal(&input.area, gegl_buffer_get_extent(sd_canvas_input(self->canvas))))
        self->wants_input = TRUE;
    return self->wants_input && !input.cut ? input.area : (GeglRectangle){0};
}

/* Zoomed out, the operations before this one may have drawn only a smaller level, which has other
 * noise. GEGL shrinks our result by itself. */
static GeglBuffer *read_whole(GeglOperation *operation, const Input *input, GeglBuffer *given,
                              int level)
{
    if (level == 0 && !input->cut)
        return g_object_ref(given);
    GeglBuffer *whole =
        gegl_buffer_new(&input->area, gegl_operation_get_format(operation, "input"));
    gegl_node_blit_buffer(input->node, whole, &input->area, 0, GEGL_ABYSS_NONE);
    return whole;
}

/* A change outside the selection does not get past the crop. */
static void layer_changed(SparseDenoise *self)
{
    g_atomic_int_set(&self->input_changed, TRUE);
    gegl_operation_invalidate(GEGL_OPERATION(self), NULL, FALSE);
}

static void follow_layer(SparseDenoise *self, GeglNode *layer)
{
    g_signal_handlers_disconnect_by_func(layer, layer_changed, self);
    g_signal_connect_object(layer, "invalidated", G_CALLBACK(layer_changed), self,
                            G_CONNECT_SWAPPED);
}

/* GIMP shows the user what is logged in GEGL's name. */
static void complain(const GError *error)
{
    g_log("GEGL", G_LOG_LEVEL_MESSAGE, _("Sparse Denoise left the image as it was: %s"),
          error->message);
}

/* A dialog shows a fault in the settings by itself, and goes through many while the user types. */
static void renew_canvas(SparseDenoise *self, const Input *input, GeglBuffer *given, int level)
{
    GeglOperation *operation = GEGL_OPERATION(self);
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_sliders_preset(&self->properties, &error);
    if (error && !sd_sliders_are_shown(operation))
        complain(error);
    if (input->cut)
        follow_layer(self, input->node);
    SdCanvas *old = self->canvas;
    g_autoptr(GeglBuffer) source = self->wants_input ? read_whole(operation, input, given, level)
                                                     : g_object_ref(sd_canvas_input(old));
    self->canvas = sd_canvas_get(source, &input->area, preset);
    g_clear_pointer(&old, sd_canvas_release);
    self->wants_input = self->properties_changed = FALSE;
}

/* GIMP draws from idle work of a higher priority, so this runs once it has asked for all it wants.
 */
static gboolean end_progress(gpointer data)
{
    ((SparseDenoise *)data)->resting = 0;
    gegl_operation_progress(data, 1, NULL);
    return G_SOURCE_REMOVE;
}

/* GIMP starts its progress bar at 0 and ends it at 1. */
static void show_progress(SparseDenoise *self, double fraction)
{
    if (!self->resting) {
        gegl_operation_progress(GEGL_OPERATION(self), 0, NULL);
        self->resting = g_idle_add(end_progress, self);
    }
    gegl_operation_progress(GEGL_OPERATION(self), fraction, NULL);
}

static gboolean process(GeglOperation *operation, GeglBuffer *given, GeglBuffer *output,
                        const GeglRectangle *wanted, int level)
{
    SparseDenoise *self = (SparseDenoise *)operation;
    Input input;
    if (!find_input(operation, &input)) {
        gegl_buffer_copy(given, wanted, GEGL_ABYSS_NONE, output, wanted);
        return TRUE;
    }
    if (self->wants_input || self->properties_changed)
        renew_canvas(self, &input, given, level);
    g_autoptr(GError) error = NULL;
    const double before = sd_canvas_progress(self->canvas);
    if (!sd_canvas_draw(self->canvas, wanted, input.x, input.y, output, &error))
        complain(error);
    const double after = sd_canvas_progress(self->canvas);
    if (after > before && after < 1 && sd_sliders_are_shown(operation))
        show_progress(self, after);
    return TRUE;
}

/* In a script, an export's copy of the effect is drawn and gone before the effect itself is drawn
 * for the thumbnail. So the latest canvas to be left stays, as long as any operation does. */
static SdCanvas *left_canvas;
static int operations;

static void leave_canvas(SdCanvas *canvas)
{
    SdCanvas *earlier = g_atomic_pointer_exchange(&left_canvas, canvas);
    g_clear_pointer(&earlier, sd_canvas_release);
}

static void finalize(GObject *object)
{
    SparseDenoise *self = (SparseDenoise *)object;
    if (self->canvas)
        leave_canvas(self->canvas);
    if (g_atomic_int_dec_and_test(&operations))
        leave_canvas(NULL);
    g_clear_handle_id(&self->showing, g_source_remove);
    g_clear_handle_id(&self->resting, g_source_remove);
    sd_properties_clear(&self->properties);
    G_OBJECT_CLASS(sparse_denoise_parent_class)->finalize(object);
}

static void sparse_denoise_init(G_GNUC_UNUSED SparseDenoise *self)
{
    g_atomic_int_inc(&operations);
    sd_presets_refresh();
}

static void sparse_denoise_class_init(SparseDenoiseClass *filter_class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(filter_class);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    sd_properties_install(object_class);

    GeglOperationClass *operation_class = GEGL_OPERATION_CLASS(filter_class);
    operation_class->prepare = prepare;
    operation_class->get_invalidated_by_change = get_invalidated_by_change;
    operation_class->get_required_for_output = get_required_for_output;
    operation_class->cache_policy = GEGL_CACHE_POLICY_NEVER; /* the canvas is the cache */
    operation_class->threaded = FALSE;                       /* the core has its own threads */
    filter_class->process = process;

    const char *const keys[][2] = {
        {"name", "sparse:denoise"},
        /* Never change this: GIMP drops an effect of another version from a saved file. */
        {"op-version", "1:0"},
        {"title", _("Sparse Denoise Effect")},
        {"description", _("Remove noise with a layer effect that can be edited later")},
        {"categories", "enhance:noise-reduction"},
        {"license", "GPL3+"},
        {"gimp:menu-path", "<Image>/Filters/Enhance"},
        {"gimp:menu-label", _("Sparse Denoise as Layer Effect…")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        gegl_operation_class_set_key(operation_class, keys[i][0], keys[i][1]);
}

static void sparse_denoise_class_finalize(G_GNUC_UNUSED SparseDenoiseClass *filter_class)
{
}

G_MODULE_EXPORT const char *g_module_check_init(GModule *module);
G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query(GTypeModule *module);
G_MODULE_EXPORT gboolean gegl_module_register(GTypeModule *module);

/* A bundle's catalogues are named from this module's folder, wherever that has been put. */
static void bind_catalogues(GModule *module)
{
    g_autofree char *folder = g_path_get_dirname(g_module_name(module));
    g_autofree char *home = g_canonicalize_filename(folder, NULL);
    g_autofree char *catalogues = g_canonicalize_filename(SD_LOCALEDIR, home);
#ifdef G_OS_WIN32
    g_autofree wchar_t *wide = g_utf8_to_utf16(catalogues, -1, NULL, NULL, NULL);
    wbindtextdomain(GETTEXT_PACKAGE, wide);
#else
    bindtextdomain(GETTEXT_PACKAGE, catalogues);
#endif
}

/* The choices' types and the core's pooled threads must not outlive this code. */
const char *g_module_check_init(GModule *module)
{
    g_module_make_resident(module);
    /* GEGL loads this module into our plug-in too, whose own catalogues must stay bound. */
    if (!g_strcmp0(bindtextdomain(GETTEXT_PACKAGE, NULL), bindtextdomain("never-bound", NULL)))
        bind_catalogues(module);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    return NULL;
}

const GeglModuleInfo *gegl_module_query(G_GNUC_UNUSED GTypeModule *module)
{
    static const GeglModuleInfo info = {GEGL_MODULE_ABI_VERSION};
    return &info;
}

gboolean gegl_module_register(GTypeModule *module)
{
    sparse_denoise_register_type(module);
    return TRUE;
}
