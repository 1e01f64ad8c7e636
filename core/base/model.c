#include "sparse.h"

SdModel *sd_model_new(SdModelKind kind, int size, int count)
{
    SdModel *model = g_atomic_rc_box_new0(SdModel);
    model->kind = kind;
    model->size = size;
    model->count = count;
    model->atoms = g_new0(float, (gsize)count *size *size);
    return model;
}

SdModel *sd_model_ref(SdModel *model)
{
    return g_atomic_rc_box_acquire(model);
}

static void clear_model(gpointer data)
{
    SdModel *model = data;
    g_free(model->atoms);
    g_free(model->motifs);
    g_clear_pointer(&model->pilot, sd_model_unref);
}

void sd_model_unref(SdModel *model)
{
    g_atomic_rc_box_release_full(model, clear_model);
}
