/* The arguments of one run of a procedure. */
#include "procedures.h"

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
