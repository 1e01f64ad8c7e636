#include "procedures.h"

#include "sparse.h"

/* GEGL would otherwise keep a second copy of the layer and of the result in this process. */
#define TILE_CACHE_BYTES ((guint64)128 << 20)

const Procedure *const procedures[] = {&denoise_procedure, &learn_procedure, &files_procedure,
                                       &files_as_procedure, NULL};

const Procedure *procedure_find(const char *name)
{
    const Procedure *const *procedure = procedures;
    while (*procedure && !g_str_equal((*procedure)->name, name))
        procedure++;
    return *procedure;
}

void procedure_start_gegl(void)
{
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "tile-cache-size", TILE_CACHE_BYTES, NULL);
}

GimpPDBStatusType procedure_run(const Procedure *procedure, GimpRunMode mode, Call *call,
                                GError **error)
{
    if (procedure->takes_drawables)
        procedure_start_gegl();
    call->interactive = mode == GIMP_RUN_INTERACTIVE ||
                        (mode == GIMP_RUN_WITH_LAST_VALS && procedure->asks_on_repeat);
    if (call->interactive)
        gimp_ui_init(PLUG_IN_NAME);

    call->result = NO_OBJECT;
    if (procedure->run(call, error))
        return GIMP_PDB_SUCCESS;
    if (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        g_clear_error(error);
        return GIMP_PDB_CANCEL;
    }
    return GIMP_PDB_EXECUTION_ERROR;
}

void call_set_text(Call *call, int position, const char *text)
{
    char *copy = g_strdup(text ? text : "");
    g_free(call->text[position]);
    call->text[position] = copy;
}

void call_clear(Call *call)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        g_clear_pointer(&call->text[i], g_free);
}

gboolean call_cancelled(GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled");
    return FALSE;
}
