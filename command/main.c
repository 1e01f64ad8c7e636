/* The command sparse-denoise: finds the action that is asked for, and runs it. */
#include "command.h"
#include "refuse.h"
#include "terminal.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_MISUSE 2
#define MANY G_MAXINT
#define STUDIES (TAKES_SETTINGS | TAKES_PICTURES)

/* The last one needs no name. */
static const Action actions[] = {
    {"learn", N_("IN…"), N_("Learn a model from pictures, to keep."), 1, MANY,
     STUDIES | TAKES_TARGET | TAKES_FORCE, run_learn},
    {"suggest", N_("IN…"), N_("Print the number of dictionary filters that pictures call for."), 1,
     MANY, STUDIES | ALWAYS_DICTIONARY, run_suggest},
    {"measure", N_("IN"), N_("Print a picture's noise, or keep it and its model in a preset."), 1,
     1, STUDIES | TAKES_TARGET | TAKES_FORCE | TAKES_JSON, run_measure},
    {"preset list", "", N_("List the presets."), 0, 0, 0, run_preset_list},
    {"preset show", N_("NAME|FILE"), N_("Print a preset with all its settings."), 1, 1, 0,
     run_preset_show},
    {"preset save", N_("NAME [DESCRIPTION]"), N_("Save the given settings as a preset."), 1, 2,
     TAKES_SETTINGS | TAKES_FORCE, run_preset_save},
    {"preset rename", N_("NAME NEW-NAME"), N_("Rename a preset of yours."), 2, 2, 0,
     run_preset_rename},
    {"preset delete", N_("NAME"), N_("Delete a preset of yours."), 1, 1, 0, run_preset_delete},
    {"preset import", N_("FILE [NAME]"), N_("Add a preset file to your presets."), 1, 2,
     TAKES_FORCE, run_preset_import},
    {"preset export", N_("NAME FILE"), N_("Write a preset to a file."), 2, 2, TAKES_FORCE,
     run_preset_export},
    {"model list", "", N_("List your saved models."), 0, 0, 0, run_model_list},
    {"model rename", N_("NAME NEW-NAME"), N_("Rename a saved model."), 2, 2, 0, run_model_rename},
    {"model delete", N_("NAME"), N_("Delete a saved model."), 1, 1, 0, run_model_delete},
    {"model import", N_("FILE [NAME]"), N_("Add a model file or a .npy file to your models."), 1, 2,
     TAKES_FORCE, run_model_import},
    {"model export", N_("NAME FILE"), N_("Write a model to a model file or a .npy file."), 2, 2,
     TAKES_FORCE, run_model_export},
    {"model draw", N_("NAME|FILE PICTURE"), N_("Draw a model's filters."), 2, 2, TAKES_FORCE,
     run_model_draw},
    {"", N_("IN OUT | --output-dir DIR IN…"), N_("Remove the noise from pictures."), 1, MANY,
     STUDIES | TAKES_FOLDER | TAKES_FORCE, run_denoise},
};

/* Removes the action's name from the arguments. */
static const Action *take_action(GStrv arguments)
{
    for (const Action *action = actions;; action++) {
        g_auto(GStrv) words = g_strsplit(action->name, " ", -1);
        guint count = 0;
        while (words[count] && g_strcmp0(words[count], arguments[1 + count]) == 0)
            count++;
        if (words[count])
            continue;
        const guint rest = g_strv_length(arguments + 1 + count);
        for (guint i = 1; i <= count; i++)
            g_free(arguments[i]);
        memmove(arguments + 1, arguments + 1 + count, (rest + 1) * sizeof *arguments);
        return action;
    }
}

/* The actions whose name starts with `prefix`, or NULL if there is none. */
static char *list_actions(const char *prefix)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Action *action = actions; *action->name; action++)
        if (g_str_has_prefix(action->name, prefix))
            g_string_append_printf(text, "\n  %-15s %s", action->name, _(action->summary));
    return text->len > 0 ? g_strconcat(_("Actions, each with its own --help:"), text->str, NULL)
                         : NULL;
}

static gboolean run(GStrv *arguments, GError **error)
{
    const Action *action = take_action(*arguments);
    g_autofree char *program = g_strconcat(GETTEXT_PACKAGE " ", action->name, NULL);
    g_set_prgname(g_strchomp(program));
    if (!*action->name && (*arguments)[1]) {
        g_autofree char *family = g_strconcat((*arguments)[1], " ", NULL);
        g_autofree char *members = list_actions(family);
        if (members)
            return MISUSE(error, "%s", members);
    }

    g_auto(Request) request = {0};
    g_autofree char *epilogue = *action->name ? NULL : list_actions("");
    if (!request_parse(&request, action, epilogue, arguments, error))
        return FALSE;
    if (request.version)
        g_print("%s %s\n", GETTEXT_PACKAGE, SD_VERSION);
    else if (!action->run(&request, error))
        return FALSE;
    return (fflush(stdout) == 0 && !ferror(stdout)) || refuse(error, "%s", g_strerror(errno));
}

static void explain(const GError *error)
{
    g_autofree char *advice = NULL;
    if (error->domain == G_OPTION_ERROR)
        advice = g_strdup_printf(_("See “%s --help”."), g_get_prgname());
    else if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_EXISTS))
        advice = g_strdup(_("Use --force to replace it."));
    g_autofree char *message = g_strjoin("\n", error->message, advice, NULL);
    terminal_say(message);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, SD_LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    terminal_start();

    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    const gboolean done = run(&arguments, &error);
    terminal_clear();
    terminal_set_writing(FALSE);
    if (done)
        return EXIT_SUCCESS;
    explain(error);
    return error->domain == G_OPTION_ERROR ? EXIT_MISUSE : EXIT_FAILURE;
}
