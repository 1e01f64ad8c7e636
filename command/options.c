/* Options, among them one for each setting. */
#include "command.h"
#include "terminal.h"
#include "vips-host.h"

#include <glib/gi18n-lib.h>

#define MAX_THREADS 1024

static void add_option(GOptionContext *context, GOptionEntry entry)
{
    const GOptionEntry entries[] = {entry, G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
}

/* All text is taken as a file name, since GLib then leaves its bytes alone in every locale. */
static void add_options(GOptionContext *context, OptionSets sets, Request *request, char **preset)
{
    const struct {
        OptionSets set;
        GOptionEntry entry;
    } options[] = {
        {TAKES_FOLDER,
         {"output-dir", 'd', 0, G_OPTION_ARG_FILENAME, &request->output_dir,
          N_("Write each result into this folder, under its input's name."), N_("DIR")}},
        {TAKES_FOLDER,
         {"format", 0, 0, G_OPTION_ARG_FILENAME, &request->format,
          N_("With --output-dir: the results’ format, as an extension such as “tif”."),
          N_("WORD")}},
        {TAKES_FOLDER,
         {"quality", 0, 0, G_OPTION_ARG_INT, &request->quality,
          N_("The quality of JPEG, WebP, AVIF, HEIC or JPEG XL results, from 1 to 100."), "N"}},
        {TAKES_TARGET,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
          N_("Write the result to this file."), N_("FILE")}},
        {TAKES_TARGET,
         {"save", 0, 0, G_OPTION_ARG_FILENAME, &request->save,
          N_("Save the result under this name, for GIMP and for this command."), N_("NAME")}},
        {TAKES_JSON,
         {"json", 0, 0, G_OPTION_ARG_NONE, &request->json, N_("Print the noise as JSON."), NULL}},
        {TAKES_FORCE,
         {"force", 'f', 0, G_OPTION_ARG_NONE, &request->force,
          N_("Replace what exists. An input is never replaced."), NULL}},
        {TAKES_PICTURES,
         {"threads", 0, 0, G_OPTION_ARG_INT, &request->threads,
          N_("Threads to work on. The default is one for each core."), "N"}},
        {TAKES_PICTURES,
         {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &request->encoding,
          N_("Take the values as “linear” or “perceptual”, whatever the file says."), N_("WORD")}},
        {TAKES_FOLDER,
         {"version", 0, 0, G_OPTION_ARG_NONE, &request->version, N_("Print the version."), NULL}},
        {TAKES_SETTINGS,
         {"preset", 'p', 0, G_OPTION_ARG_FILENAME, preset,
          N_("The preset to start from. The default is “balanced”."), N_("NAME|FILE")}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (sets & options[i].set)
            add_option(context, options[i].entry);
    add_option(context, (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                       &request->words, NULL, NULL});
}

static char *show_range(const SdSetting *setting)
{
    if (setting->type == SD_SETTING_SWITCH)
        return g_strdup("true|false");
    if (g_str_equal(setting->key, "model"))
        return g_strdup(_("KIND|NAME|FILE"));
    if (setting->type == SD_SETTING_BOX)
        return g_strdup("X,Y,W,H");
    if (setting->choices)
        return g_strdup(setting->choices);
    g_autofree char *lowest = sd_setting_format(setting, setting->lowest);
    g_autofree char *highest = sd_setting_format(setting, setting->highest);
    return g_strconcat(lowest, "..", highest, NULL);
}

/* `values` gets a place for each setting; `ranges` keeps the help's strings alive. */
static void add_settings(GOptionContext *context, GPtrArray *values, GPtrArray *ranges)
{
    const SdSetting *settings = sd_settings_list();
    for (const SdSetting *setting = settings; setting->key; setting++) {
        g_ptr_array_add(values, NULL);
        g_ptr_array_add(ranges, show_range(setting));
    }
    for (guint i = 0; i < values->len; i++)
        add_option(context, (GOptionEntry){settings[i].key, 0, 0, G_OPTION_ARG_FILENAME,
                                           &values->pdata[i], settings[i].help, ranges->pdata[i]});
    add_option(context, (GOptionEntry){"color", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME,
                                       &values->pdata[sd_setting_find("color") - settings]});
}

static SdPreset *build_preset(const char *name, const GPtrArray *values, OptionSets sets,
                              GError **error)
{
    const SdSetting *settings = sd_settings_list();
    g_autoptr(SdPreset) preset = sd_preset_load(name ? name : SD_DEFAULT_PRESET, error);
    if (!preset)
        return NULL;
    /* The effort is first in the list, so the other options overrule it. */
    for (guint i = 0; i < values->len; i++)
        if (values->pdata[i] && !sd_preset_set(preset, settings[i].key, values->pdata[i], error))
            return NULL;
    if (sets & ALWAYS_DICTIONARY)
        sd_preset_set(preset, "model", "dictionary", NULL);
    if (!sd_settings_check(&preset->settings, error))
        return NULL;

    /* Learning does go on from a given model, so only the model's kind counts here. */
    const SdPreset bare = {.settings = preset->settings};
    for (guint i = 0; i < values->len; i++)
        if (values->pdata[i] && !sd_preset_uses(&bare, &settings[i], 3)) {
            g_autofree char *message = g_strdup_printf(
                _("--%s has no effect with this model and solver"), settings[i].key);
            terminal_say(message);
        }
    return g_steal_pointer(&preset);
}

static gboolean check_request(const Request *request, const Action *action, GError **error)
{
    const int count = (int)g_strv_length(request->words);
    if (count < action->fewest || count > action->most)
        return MISUSE(error, _("Expected these arguments: %s"),
                      *action->arguments ? _(action->arguments) : _("none"));
    if (request->threads < 0 || request->threads > MAX_THREADS)
        return MISUSE(error, _("--%s must be from %d to %d"), "threads", 1, MAX_THREADS);
    if (request->quality < 0 || request->quality > 100)
        return MISUSE(error, _("--%s must be from %d to %d"), "quality", 1, 100);
    if (request->encoding && g_ascii_strcasecmp(request->encoding, "linear") != 0 &&
        g_ascii_strcasecmp(request->encoding, "perceptual") != 0)
        return MISUSE(error, _("--encoding must be “linear” or “perceptual”"));
    if (request->format && !request->output_dir)
        return MISUSE(error, _("--format goes with --output-dir. Otherwise the result’s extension "
                               "chooses the format"));
    g_autoptr(GError) cause = NULL;
    return !request->format || format_of_suffix(request->format, &vips_host, &cause) ||
           MISUSE(error, "%s", cause->message);
}

gboolean request_parse(Request *request, const Action *action, const char *epilogue,
                       GStrv *arguments, GError **error)
{
    g_autofree char *preset = NULL;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ranges = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GOptionContext) context =
        g_option_context_new(*action->arguments ? _(action->arguments) : NULL);
    g_option_context_set_summary(context, _(action->summary));
    g_option_context_set_description(context, epilogue);
    add_options(context, action->options, request, &preset);
    if (action->options & TAKES_SETTINGS)
        add_settings(context, values, ranges);
    if (!g_option_context_parse_strv(context, arguments, error))
        return FALSE;
    if (!request->words)
        request->words = g_new0(char *, 1);
    if (request->version)
        return TRUE;
    if (!check_request(request, action, error))
        return FALSE;
    if (action->options & TAKES_SETTINGS)
        request->preset = build_preset(preset, values, action->options, error);
    return request->preset || !(action->options & TAKES_SETTINGS);
}

void request_clear(Request *request)
{
    g_strfreev(request->words);
    sd_preset_free(request->preset);
    g_free(request->output_dir);
    g_free(request->format);
    g_free(request->output);
    g_free(request->save);
    g_free(request->encoding);
}

Picture *request_open(const Request *request, const char *path, gboolean header_only,
                      GError **error)
{
    Picture *picture = picture_read(path, &vips_host, header_only, error);
    if (picture && request->encoding)
        picture->linear = g_ascii_strcasecmp(request->encoding, "linear") == 0;
    return picture;
}
