/* Builds the index of the examples. */
#include "repeats/index.h"
#include "base/pool.h"

#include <cblas.h>
#include <glib/gi18n-lib.h>
#include <lapacke.h>
#include <math.h>

enum {
    /* The patches that the axes are found from, and that k-means sees for each cluster. */
    AXIS_SAMPLES = 4096,
    SAMPLES_A_CLUSTER = 48,
    ROUNDS = 6,
    USUAL_IN_LEAF = 400,
    USUAL_STEP = 4,
    /* Patches are projected this many to a task. */
    CHUNK = 8192,
};

typedef struct {
    SdRepeats *repeats;
    const Example *examples;
    int count;
    float (*points)[AXES];
    guint8 *branch_of, *twig_of;
} Builder;

static GArray *choose_examples(const GPtrArray *windows, float variance)
{
    GArray *examples = g_array_new(FALSE, FALSE, sizeof(Example));
    const SdRepeatKernels *kernels = sd_repeat_kernels();
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        for (int y = 0; y + PATCH_SIDE <= window->rect.height; y++)
            for (int x = 0; x + PATCH_SIDE <= window->rect.width; x++) {
                const Example example = {(guint16)i, (guint16)x, (guint16)y};
                if (kernels->roughness(window->data + y * window->stride + x, window->stride) >
                    LEAST_ROUGHNESS * variance)
                    g_array_append_val(examples, example);
            }
    }
    return examples;
}

/* The principal axes of the patches. */
static gboolean find_axes(const Builder *builder, GError **error)
{
    SD_SERIAL_BLAS;
    const int count = MIN(builder->count, AXIS_SAMPLES);
    g_autoptr(SdFloats) patches = sd_floats_new((gsize)(count + PATCH_AREA) * PATCH_AREA, error);
    if (!patches)
        return FALSE;
    for (int i = 0; i < count; i++) {
        int stride;
        const Example example = builder->examples[(gint64)i * builder->count / count];
        const float *corner = sd_example_at(builder->repeats, example, SD_EXAMPLE_PILOT, &stride);
        for (int y = 0; y < PATCH_SIDE; y++)
            memcpy(patches + i * PATCH_AREA + y * PATCH_SIDE, corner + y * stride,
                   sizeof(float) * PATCH_SIDE);
    }
    float *covariance = patches + count * PATCH_AREA, variances[PATCH_AREA];
    cblas_ssyrk(CblasColMajor, CblasUpper, CblasNoTrans, PATCH_AREA, count, 1, patches, PATCH_AREA,
                0, covariance, PATCH_AREA);
    /* Should that not converge, any axes still give an index, if a poor one. */
    LAPACKE_ssyevd(LAPACK_COL_MAJOR, 'V', 'U', PATCH_AREA, covariance, PATCH_AREA, variances);
    for (int pixel = 0; pixel < PATCH_AREA; pixel++)
        for (int axis = 0; axis < AXES; axis++)
            builder->repeats->axes[pixel][axis] =
                covariance[(PATCH_AREA - 1 - axis) * PATCH_AREA + pixel];
    return TRUE;
}

static void project_chunk(int chunk, gpointer data)
{
    const Builder *builder = data;
    const SdRepeatKernels *kernels = sd_repeat_kernels();
    for (int i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, builder->count); i++) {
        int stride;
        const float *corner =
            sd_example_at(builder->repeats, builder->examples[i], SD_EXAMPLE_PILOT, &stride);
        kernels->project(builder->repeats, corner, stride, builder->points[i]);
    }
}

static void put_point(const Points *points, int place, const float point[AXES], float factor)
{
    for (int axis = 0; axis < AXES; axis++)
        sd_maps_row(points->axes, axis)[place] = factor * point[axis];
}

/* Lloyd's k-means, on evenly chosen members. Then says which centre each member is nearest to. */
static void cluster(const Builder *builder, const int *members, int count, const Points *centres,
                    guint8 *cluster_of)
{
    const SdRepeatKernels *kernels = sd_repeat_kernels();
    const int samples = MIN(count, SAMPLES_A_CLUSTER * centres->count);
    for (int k = 0; k < centres->count; k++)
        put_point(centres, k, builder->points[members[(gint64)k * count / centres->count]], 1);
    for (int round = 0; round < ROUNDS; round++) {
        float sums[BRANCHES][AXES] = {0}, sizes[BRANCHES] = {0};
        for (int i = 0; i < samples; i++) {
            const float *point = builder->points[members[(gint64)i * count / samples]];
            const int k = kernels->nearest(centres, point);
            for (int axis = 0; axis < AXES; axis++)
                sums[k][axis] += point[axis];
            sizes[k]++;
        }
        for (int k = 0; k < centres->count; k++)
            if (sizes[k] > 0)
                put_point(centres, k, sums[k], 1 / sizes[k]);
    }
    for (int i = 0; i < count; i++)
        cluster_of[members[i]] = (guint8)kernels->nearest(centres, builder->points[members[i]]);
}

/* Those of `among` that belong to one cluster. */
static GArray *members_of(const GArray *among, const guint8 *cluster_of, int wanted)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < among->len; i++)
        if (cluster_of[g_array_index(among, int, i)] == wanted)
            g_array_append_val(members, g_array_index(among, int, i));
    return members;
}

static gboolean new_points(SdRepeats *repeats, int count, Points *points, GError **error)
{
    *points = (Points){count, sd_maps_new(&repeats->arena, AXES, count, 0)};
    return sd_arena_check(&repeats->arena, error);
}

static gboolean grow_branch(const Builder *builder, int branch, const GArray *members,
                            GError **error)
{
    SdRepeats *repeats = builder->repeats;
    Points *twigs = &repeats->twigs[branch];
    const int wanted = CLAMP((int)members->len / USUAL_IN_LEAF, 1, BRANCHES);
    if (!new_points(repeats, wanted, twigs, error))
        return FALSE;
    if (members->len)
        cluster(builder, (int *)members->data, (int)members->len, twigs, builder->twig_of);
    for (int twig = 0; twig < twigs->count; twig++) {
        g_autoptr(GArray) all = members_of(members, builder->twig_of, twig);
        Leaf *leaf = &repeats->leaves[branch][twig];
        const int count = MIN((int)all->len, MOST_IN_LEAF);
        if (!new_points(repeats, count, &leaf->points, error))
            return FALSE;
        leaf->examples = g_new(Example, count);
        for (int i = 0; i < count; i++) {
            const int member = g_array_index(all, int, (gsize)i * all->len / count);
            leaf->examples[i] = builder->examples[member];
            put_point(&leaf->points, i, builder->points[member], 1);
        }
    }
    return TRUE;
}

static gboolean add_motifs(GPtrArray *windows, const SdModel *model, GError **error)
{
    const guint8 *next = model->motifs;
    for (int i = 0; i < model->motif_count; i++) {
        SdPlanes *window =
            sd_planes_new((SdRect){0, 0, SD_MOTIF_SIDE, SD_MOTIF_SIDE}, SD_EXAMPLE_PLANES, error);
        if (!window)
            return FALSE;
        g_ptr_array_add(windows, window);
        for (int y = 0; y < SD_MOTIF_SIDE; y++)
            for (int x = 0; x < SD_MOTIF_SIDE; x++)
                *sd_planes_at(window, SD_EXAMPLE_PILOT, x, y) = (float)*next++ / 255;
        sd_planes_copy(window, SD_EXAMPLE_NOISY, window, SD_EXAMPLE_PILOT);
    }
    return TRUE;
}

SdRepeats *sd_repeats_new(GPtrArray *windows, const SdModel *model, float variance,
                          const SdJob *job, GError **error)
{
    g_autoptr(SdRepeats) repeats = g_new0(SdRepeats, 1);
    repeats->windows = windows;
    repeats->noisy_windows = windows->len;
    if (model && !add_motifs(windows, model, error))
        return NULL;
    g_autoptr(GArray) examples = choose_examples(windows, variance);
    const int count = (int)examples->len;
    if (count < BRANCHES)
        return g_steal_pointer(&repeats);

    g_autoptr(SdFloats) points = sd_floats_new((gsize)count * AXES, error);
    g_autofree guint8 *labels = g_malloc(2 * (gsize)count);
    Builder builder = {
        repeats, (Example *)examples->data, count, (float(*)[AXES])points, labels, labels + count};
    if (!points || !find_axes(&builder, error) ||
        !new_points(repeats, CLAMP((int)sqrtf((float)count / USUAL_IN_LEAF), 1, BRANCHES),
                    &repeats->branches, error))
        return NULL;
    g_autoptr(SdPool) pool = sd_pool_new_for_loops(job);
    sd_parallel_for(pool, (count + CHUNK - 1) / CHUNK, project_chunk, &builder);

    g_autoptr(GArray) all = g_array_sized_new(FALSE, FALSE, sizeof(int), count);
    for (int i = 0; i < count; i++)
        g_array_append_val(all, i);
    cluster(&builder, (int *)all->data, count, &repeats->branches, builder.branch_of);
    for (int branch = 0; branch < repeats->branches.count; branch++) {
        g_autoptr(GArray) members = members_of(all, builder.branch_of, branch);
        if (!sd_job_step(job, _("Finding what repeats"), (double)branch / repeats->branches.count,
                         error) ||
            !grow_branch(&builder, branch, members, error))
            return NULL;
    }
    return g_steal_pointer(&repeats);
}

void sd_repeats_free(SdRepeats *repeats)
{
    for (int i = 0; i < BRANCHES * BRANCHES; i++)
        g_free(repeats->leaves[i / BRANCHES][i % BRANCHES].examples);
    g_ptr_array_unref(repeats->windows);
    sd_arena_clear(&repeats->arena);
    g_free(repeats);
}

SdStage sd_repeats_stage(const SdRepeats *repeats, const SdNoisyImage *image, SdStage *pilot,
                         float variance, int step)
{
    const int margin = PATCH_SIDE;
    const SdPooling pooling = {repeats, step ? step : USUAL_STEP, sd_gain_shift(image), variance};
    return (SdStage){.planes = pilot->planes,
                     .inputs = {[POOLING_NOISY] = {image->noisy, margin, 1},
                                [POOLING_PILOT] = {pilot, margin},
                                [POOLING_GAIN] = sd_gain_input(image, margin)},
                     .run = sd_repeat_kernels()->pool,
                     .data = g_memdup2(&pooling, sizeof pooling),
                     .free_data = g_free};
}
