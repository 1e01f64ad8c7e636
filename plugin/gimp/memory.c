#include "memory.h"

#include "procedures.h"

void memory_keep(const char *key, const char *text)
{
    g_autofree char *name = g_strconcat(PLUG_IN_NAME "-", key, NULL);
    GimpParasite *parasite =
        gimp_parasite_new(name, GIMP_PARASITE_PERSISTENT, strlen(text) + 1, text);
    gimp_attach_parasite(parasite);
    gimp_parasite_free(parasite);
}

char *memory_recall(const char *key)
{
    g_autofree char *name = g_strconcat(PLUG_IN_NAME "-", key, NULL);
    g_type_ensure(GIMP_TYPE_PARASITE); /* libgimp 3.0 cannot read the answer without it */
    GimpParasite *parasite = gimp_get_parasite(name);
    if (!parasite)
        return g_strdup("");
    char *text = g_strndup(parasite->data, parasite->size);
    gimp_parasite_free(parasite);
    return text;
}

void memory_keep_recipe(const Recipe *recipe)
{
    g_autofree char *overrides = recipe_overrides(recipe);
    memory_keep("preset", recipe->name);
    memory_keep("overrides", overrides);
}

gboolean memory_recall_recipe(Recipe *recipe, GError **error)
{
    g_autofree char *name = memory_recall("preset");
    g_autofree char *overrides = memory_recall("overrides");
    return recipe_recall(recipe, name, overrides, SD_DEFAULT_PRESET, error);
}
