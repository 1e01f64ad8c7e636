/* Registers and runs the procedures in GIMP 3. */
#include "procedures.h"

#include <glib/gi18n-lib.h>

G_DECLARE_FINAL_TYPE(SdPlugIn, sd_plug_in, SD, PLUG_IN, GimpPlugIn)

struct _SdPlugIn {
    GimpPlugIn parent;
};

G_DEFINE_TYPE(SdPlugIn, sd_plug_in, GIMP_TYPE_PLUG_IN)

static void read_arguments(const Argument *arguments, GimpProcedureConfig *config, Call *call)
{
    for (int i = 0; arguments[i].name; i++) {
        g_autofree char *text = NULL;
        gboolean on = FALSE;
        switch (arguments[i].type) {
        case ARGUMENT_TEXT:
            g_object_get(config, arguments[i].name, &text, NULL);
            call_set_text(call, i, text);
            break;
        case ARGUMENT_NUMBER:
            g_object_get(config, arguments[i].name, &call->number[i], NULL);
            break;
        case ARGUMENT_SWITCH:
            g_object_get(config, arguments[i].name, &on, NULL);
            call->number[i] = on;
            break;
        }
    }
}

/* GIMP keeps what an interactive run leaves in the config as the last values. */
static void keep_arguments(const Argument *arguments, GimpProcedureConfig *config, const Call *call)
{
    for (int i = 0; arguments[i].name; i++) {
        if (arguments[i].type == ARGUMENT_TEXT)
            g_object_set(config, arguments[i].name, call->text[i], NULL);
        else if (arguments[i].type == ARGUMENT_NUMBER)
            g_object_set(config, arguments[i].name, call->number[i], NULL);
        else
            g_object_set(config, arguments[i].name, call->number[i] != 0, NULL);
    }
}

static GimpValueArray *run_on_image(GimpProcedure *registered, GimpRunMode mode, GimpImage *image,
                                    GimpDrawable **drawables, GimpProcedureConfig *config,
                                    gpointer data)
{
    const Procedure *procedure = data;
    g_auto(Call) call = {
        .image = image,
        .drawables = drawables,
        .count = drawables ? (int)gimp_core_object_array_get_length((GObject **)drawables) : 0,
    };
    read_arguments(procedure->arguments, config, &call);
    gimp_plug_in_set_pdb_error_handler(gimp_get_plug_in(), GIMP_PDB_ERROR_HANDLER_PLUGIN);

    GError *error = NULL;
    const GimpPDBStatusType status = procedure_run(procedure, mode, &call, &error);
    GimpValueArray *values = gimp_procedure_new_return_values(registered, status, error);
    if (status == GIMP_PDB_SUCCESS) {
        keep_arguments(procedure->arguments, config, &call);
        if (procedure->result)
            GIMP_VALUES_SET_IMAGE(values, 1, call.result);
    }
    return values;
}

static GimpValueArray *run_alone(GimpProcedure *registered, GimpProcedureConfig *config,
                                 gpointer data)
{
    GimpRunMode mode;
    g_object_get(config, "run-mode", &mode, NULL);
    return run_on_image(registered, mode, NULL, NULL, config, data);
}

static void add_argument(GimpProcedure *registered, const Argument *argument)
{
    const char *name = argument->name, *help = argument->help;
    if (argument->type == ARGUMENT_TEXT)
        gimp_procedure_add_string_argument(registered, name, name, help, argument->text,
                                           G_PARAM_READWRITE);
    else if (argument->type == ARGUMENT_NUMBER)
        gimp_procedure_add_double_argument(registered, name, name, help, -G_MAXDOUBLE, G_MAXDOUBLE,
                                           argument->number, G_PARAM_READWRITE);
    else
        gimp_procedure_add_boolean_argument(registered, name, name, help, argument->number != 0,
                                            G_PARAM_READWRITE);
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    const Procedure *procedure = procedure_find(name);
    GimpProcedure *registered;
    if (procedure->takes_drawables) {
        registered = gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                              run_on_image, (gpointer)procedure, NULL);
        gimp_procedure_set_image_types(registered, IMAGE_TYPES);
        gimp_procedure_set_sensitivity_mask(registered, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                            GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    } else {
        registered = gimp_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_alone,
                                        (gpointer)procedure, NULL);
        gimp_procedure_set_sensitivity_mask(registered, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
        gimp_procedure_add_enum_argument(registered, "run-mode", "run-mode", "The run mode",
                                         GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE,
                                         G_PARAM_READWRITE);
    }
    for (const Argument *argument = procedure->arguments; argument->name; argument++)
        add_argument(registered, argument);
    if (procedure->result)
        gimp_procedure_add_image_return_value(registered, "result", "result", procedure->result,
                                              TRUE, G_PARAM_READWRITE);
    if (procedure->label) {
        gimp_procedure_set_menu_label(registered, _(procedure->label));
        /* GIMP sorts by path. A section that sorts last puts these beside the layer effect, which
         * it adds after all plug-ins. */
        gimp_procedure_add_menu_path(registered, MENU_PATH "/[zz-sparse-denoise]");
    }
    gimp_procedure_set_documentation(registered, _(procedure->blurb), procedure->help, name);
    gimp_procedure_set_attribution(registered, AUTHORS, COPYRIGHT, YEAR);
    return registered;
}

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in)
{
    GList *names = NULL;
    for (int i = 0; procedures[i]; i++)
        names = g_list_append(names, g_strdup(procedures[i]->name));
    return names;
}

/* The default for translations is ours: the domain is the folder's name, and locale/ lies in it. */
static void sd_plug_in_class_init(SdPlugInClass *class)
{
    GIMP_PLUG_IN_CLASS(class)->query_procedures = query_procedures;
    GIMP_PLUG_IN_CLASS(class)->create_procedure = create_procedure;
}

static void sd_plug_in_init(G_GNUC_UNUSED SdPlugIn *plug_in)
{
}

GIMP_MAIN(sd_plug_in_get_type())
