#include "procedures.h"

#include "job.h"

const Procedure *const procedures[] = {&denoise_procedure, &learn_procedure, &files_procedure,
                                       &files_as_procedure, NULL};

const Procedure *procedure_find(const char *name)
{
    const Procedure *const *procedure = procedures;
    while (*procedure && !g_str_equal((*procedure)->name, name))
        procedure++;
    return *procedure;
}

GimpPDBStatusType procedure_run(const Procedure *procedure, GimpRunMode mode, Call *call,
                                GError **error)
{
    if (procedure->takes_drawables)
        job_start_gegl();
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
