/* The procedures, described once for both versions of GIMP. */
#pragma once

#include "host.h"
#include "recipe.h"

#define PLUG_IN_NAME "sparse-denoise"
#define MENU_PATH "<Image>/Filters/Enhance"
#define IMAGE_TYPES "RGB*, GRAY*"
#define AUTHORS "The Sparse Denoise authors"
#define COPYRIGHT "GPL-3.0-or-later"
#define YEAR "2027"

#define MAX_ARGUMENTS 8

typedef enum {
    ARGUMENT_TEXT,
    ARGUMENT_NUMBER,
    ARGUMENT_SWITCH,
} ArgumentType;

/* GIMP 3 only warns of a number out of range or a mistyped choice, and goes on. So arguments have
 * no range here, and each procedure checks its own. */
typedef struct {
    const char *name;
    ArgumentType type;
    const char *help;
    const char *text; /* the default */
    double number;
} Argument;

/* One run. A dialog leaves the user's choices in the arguments, which are kept for Repeat Last. */
typedef struct {
    gboolean interactive;
    Image image;
    const Drawable *drawables;
    int count;
    char *text[MAX_ARGUMENTS]; /* owned; by the argument's position; never NULL for text */
    double number[MAX_ARGUMENTS];
    Image result;
} Call;

typedef struct {
    const char *name;
    const char *label, *blurb; /* untranslated; menus sort by the label, and omit one with none */
    const char *help;
    gboolean takes_drawables;
    gboolean asks_on_repeat;               /* repeating it unasked would replace what it saved */
    Argument arguments[MAX_ARGUMENTS + 1]; /* after the run mode, image and drawables */
    const char *result;                    /* what the image that it returns is, or NULL */
    /* Fails with G_IO_ERROR_CANCELLED if the user backs out. */
    gboolean (*run)(Call *call, GError **error);
} Procedure;

extern const Procedure denoise_procedure, learn_procedure, files_procedure, files_as_procedure;
/* Ended by NULL. */
extern const Procedure *const procedures[];

const Procedure *procedure_find(const char *name);
GimpPDBStatusType procedure_run(const Procedure *procedure, GimpRunMode mode, Call *call,
                                GError **error);

/* Copies the text, with NULL taken as empty. */
void call_set_text(Call *call, int position, const char *text);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* Sets the error of a user who backed out, and returns FALSE. */
gboolean call_cancelled(GError **error);

/* Opens the dialog on a recipe, which it edits, and denoises unless the user backs out. */
gboolean denoise_with_dialog(const Drawable *drawables, int count, Recipe *recipe, GError **error);
