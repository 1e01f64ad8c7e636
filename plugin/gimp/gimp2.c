/* Registers and runs the procedures in GIMP 2.10. */
#include "procedures.h"

#include <glib/gi18n-lib.h>

static const GimpParamDef leading[] = {
    {GIMP_PDB_INT32, "run-mode", "The run mode { RUN-INTERACTIVE (0), RUN-NONINTERACTIVE (1) }"},
    {GIMP_PDB_IMAGE, "image", "The image"},
    {GIMP_PDB_DRAWABLE, "drawable", "The layer, mask or channel"},
};

static int count_leading(const Procedure *procedure)
{
    return procedure->takes_drawables ? G_N_ELEMENTS(leading) : 1;
}

static char *locale_folder(void)
{
    g_autofree char *folder = g_path_get_dirname(gimp_get_progname());
    return g_build_filename(folder, "locale", NULL);
}

static void install(const Procedure *procedure)
{
    static const GimpPDBArgType types[] = {
        [ARGUMENT_TEXT] = GIMP_PDB_STRING,
        [ARGUMENT_NUMBER] = GIMP_PDB_FLOAT,
        [ARGUMENT_SWITCH] = GIMP_PDB_INT32,
    };
    GimpParamDef parameters[G_N_ELEMENTS(leading) + MAX_ARGUMENTS];
    int count = count_leading(procedure);
    memcpy(parameters, leading, sizeof leading);
    for (const Argument *argument = procedure->arguments; argument->name; argument++)
        parameters[count++] =
            (GimpParamDef){types[argument->type], (char *)argument->name, (char *)argument->help};
    const GimpParamDef result = {GIMP_PDB_IMAGE, "result", (char *)procedure->result};

    gimp_install_procedure(procedure->name, procedure->blurb, procedure->help, AUTHORS, COPYRIGHT,
                           YEAR, procedure->label, procedure->takes_drawables ? IMAGE_TYPES : NULL,
                           GIMP_PLUGIN, count, procedure->result ? 1 : 0, parameters,
                           procedure->result ? &result : NULL);
    if (procedure->label)
        gimp_plugin_menu_register(procedure->name, MENU_PATH);
}

static void query(void)
{
    g_autofree char *folder = locale_folder();
    gimp_plugin_domain_register(GETTEXT_PACKAGE, folder);
    for (int i = 0; procedures[i]; i++)
        install(procedures[i]);
}

static void read_arguments(const Argument *arguments, const GimpParam *given, Call *call)
{
    for (int i = 0; arguments[i].name; i++) {
        if (arguments[i].type == ARGUMENT_TEXT)
            call_set_text(call, i, given[i].data.d_string);
        else if (arguments[i].type == ARGUMENT_NUMBER)
            call->number[i] = given[i].data.d_float;
        else
            call->number[i] = given[i].data.d_int32 != 0;
    }
}

/* The last values are kept in GIMP as text, one argument to a key. */
static void recall_arguments(const Procedure *procedure, Call *call)
{
    for (int i = 0; procedure->arguments[i].name; i++) {
        const Argument *argument = &procedure->arguments[i];
        g_autofree char *key = g_strjoin("-", procedure->name, argument->name, NULL);
        const int size = gimp_get_data_size(key);
        g_autofree char *text = g_malloc0(size + 1);
        const gboolean kept = size > 0 && gimp_get_data(key, text);
        call_set_text(call, i, kept ? text : argument->text);
        call->number[i] = kept ? g_ascii_strtod(text, NULL) : argument->number;
    }
}

static void keep_arguments(const Procedure *procedure, const Call *call)
{
    for (int i = 0; procedure->arguments[i].name; i++) {
        const Argument *argument = &procedure->arguments[i];
        g_autofree char *key = g_strjoin("-", procedure->name, argument->name, NULL);
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const char *text = argument->type == ARGUMENT_TEXT
                               ? call->text[i]
                               : g_ascii_dtostr(number, sizeof number, call->number[i]);
        gimp_set_data(key, text, strlen(text) + 1);
    }
}

static void run(const char *name, G_GNUC_UNUSED int count, const GimpParam *given, int *returned,
                GimpParam **values)
{
    static GimpParam results[2];
    static GError *error;
    g_autofree char *folder = locale_folder();
    bindtextdomain(GETTEXT_PACKAGE, folder);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    gimp_plugin_set_pdb_error_handler(GIMP_PDB_ERROR_HANDLER_PLUGIN);

    const Procedure *procedure = procedure_find(name);
    const GimpRunMode mode = given[0].data.d_int32;
    g_auto(Call) call = {.image = NO_OBJECT};
    if (procedure->takes_drawables) {
        call.image = given[1].data.d_image;
        call.drawables = &given[2].data.d_drawable;
        call.count = given[2].data.d_drawable == NO_OBJECT ? 0 : 1;
    }
    if (mode == GIMP_RUN_NONINTERACTIVE)
        read_arguments(procedure->arguments, given + count_leading(procedure), &call);
    else
        recall_arguments(procedure, &call);

    const GimpPDBStatusType status = procedure_run(procedure, mode, &call, &error);
    if (status == GIMP_PDB_SUCCESS && call.interactive)
        keep_arguments(procedure, &call);
    results[0] = (GimpParam){GIMP_PDB_STATUS, {.d_status = status}};
    results[1] = error ? (GimpParam){GIMP_PDB_STRING, {.d_string = error->message}}
                       : (GimpParam){GIMP_PDB_IMAGE, {.d_image = call.result}};
    *returned = error || (status == GIMP_PDB_SUCCESS && procedure->result) ? 2 : 1;
    *values = results;
}

const GimpPlugInInfo PLUG_IN_INFO = {.query_proc = query, .run_proc = run};

MAIN()
