/* Computes the features with one block in each lane. The shipped weights were trained on these very
 * numbers, so any change here calls for train/run. */
#include "meter/features.h"
#include "noise/opponent.h"
#include "patches/block.h"

enum {
    SIDE = 8,
    AREA = SIDE * SIDE,
    RINGS = 7,
    /* Rings from this one on count as high frequencies. */
    HIGH_RING = 3,
};

/* Added to energies, so that an empty block has a logarithm: that of noise of 0.1 in 255. */
static const float LEAST_ENERGY = 1.5e-7f;
/* Differences under this are rounding errors of the opponent planes. */
static const float ROUNDING = 2e-6f;

/* The ring of each DCT coefficient, by its distance from the mean's. */
static const int RING[AREA] = {-1, 0, 1, 2, 3, 3, 4, 5, 0, 0, 1, 2, 3, 3, 4, 5, 1, 1, 2, 2, 3, 4,
                               4,  5, 2, 2, 2, 3, 3, 4, 5, 5, 3, 3, 3, 3, 4, 4, 5, 5, 3, 3, 4, 4,
                               4,  5, 5, 6, 4, 4, 4, 5, 5, 5, 6, 6, 5, 5, 5, 5, 5, 6, 6, 6};

typedef struct {
    Vec at[AREA];
} Blocks;

/* Reads `count` blocks side by side. Each round of zips moves one bit of a pixel's index from its
 * block's number to its place in the block. */
INLINE void load_blocks(const float *corner, int stride, int count, Blocks *blocks)
{
    for (int y = 0; y < SIDE; y++) {
        Vec row[SIDE], zipped[SIDE];
        UNROLL
        for (int i = 0; i < SIDE; i++)
            row[i] =
                i * LANES < count * SIDE ? vec_load(corner + y * stride + i * LANES) : (Vec){0};
        UNROLL
        for (int round = 1; round < LANES; round *= 2) {
            UNROLL
            for (int i = 0; i < SIDE / 2; i++) {
                zipped[2 * i] = vec_zip_low(row[i], row[i + SIDE / 2]);
                zipped[2 * i + 1] = vec_zip_high(row[i], row[i + SIDE / 2]);
            }
            memcpy(row, zipped, sizeof row);
        }
        memcpy(blocks->at + y * SIDE, row, sizeof row);
    }
}

/* Loads the first `count` of the planes, with the tilt taken out of luma. */
static void load_planes(const SdPlanes *planes, float tilt, int x, int y, int blocks, int count,
                        Blocks pixels[3])
{
    for (int plane = 0; plane < 3; plane++)
        if (plane >= planes->count)
            memset(&pixels[plane], 0, sizeof *pixels);
        else if (plane < count || plane == 2)
            load_blocks(sd_planes_at(planes, plane, x, y), planes->stride, blocks, &pixels[plane]);
    for (int i = 0; i < AREA; i++)
        pixels[0].at[i] += tilt * pixels[2].at[i];
}

INLINE Vec log_ratio(Vec a, Vec b)
{
    return vec_log((a + LEAST_ENERGY) / (b + LEAST_ENERGY));
}

/* The skew, the kurtosis, and the variance of the flattest quarter against the whole block's. */
INLINE void add_moments(const Blocks *pixels, Vec mean, Vec *features)
{
    Vec second = {0}, third = {0}, fourth = {0}, flattest = vec_fill(1e30f);
    for (int quarter = 0; quarter < 4; quarter++) {
        Vec sum = {0}, squares = {0};
        UNROLL
        for (int i = 0; i < AREA / 4; i++) {
            const Vec value =
                pixels->at[(quarter / 2 * 4 + i / 4) * SIDE + quarter % 2 * 4 + i % 4] - mean;
            const Vec square = value * value;
            sum += value;
            squares += square;
            third += square * value;
            fourth += square * square;
        }
        second += squares;
        flattest = vec_min(flattest, squares * (1.0f / 16) - sum * sum * (1.0f / 256));
    }
    const Vec variance = second * (1.0f / AREA) + LEAST_ENERGY;
    features[0] = third / (AREA * variance * vec_sqrt(variance));
    features[1] = vec_log(fourth / (AREA * variance * variance) + 0.5f);
    features[2] = log_ratio(vec_max(flattest, (Vec){0}), variance);
}

static void describe_plane(const Blocks *pixels, Blocks *dct, Vec features[SD_PLANE_FEATURES])
{
    block_dct((const float *)pixels->at, (float *)dct->at, LANES, FALSE);
    Vec energy[RINGS] = {0}, size[RINGS] = {0}, across = {0}, down = {0}, axes = {0}, rest = {0};
    float bins[RINGS] = {0};
#pragma GCC unroll 64
    for (int bin = 1; bin < AREA; bin++) {
        const int u = bin % SIDE, v = bin / SIDE, ring = RING[bin];
        const Vec square = dct->at[bin] * dct->at[bin];
        energy[ring] += square;
        size[ring] += vec_abs(dct->at[bin]);
        bins[ring]++;
        if (ring > 1 && u != v)
            *(u > v ? &across : &down) += square;
        if (ring > 1)
            *(u && v ? &rest : &axes) += square;
    }

    const Vec mean = dct->at[0] * (1.0f / SIDE);
    *features++ = vec_min(vec_max(mean, vec_fill(-0.5f)), vec_fill(1.5f));
    UNROLL
    for (int ring = 0; ring < RINGS; ring++)
        *features++ = vec_log(energy[ring] / bins[ring] + LEAST_ENERGY);
    /* (mean |c|)² / mean c² is 2/π for Gaussian noise, and lower where detail fills few bins. */
    UNROLL
    for (int ring = 1; ring < RINGS; ring += 2) {
        const float count = bins[ring] + bins[ring + 1];
        const Vec typical = (size[ring] + size[ring + 1]) / count;
        *features++ = (typical * typical + LEAST_ENERGY) /
                      ((energy[ring] + energy[ring + 1]) / count + LEAST_ENERGY);
    }
    *features++ = log_ratio(across, down);
    *features++ = log_ratio(axes, rest);
    add_moments(pixels, mean, features);
}

/* The correlation of two planes at low and at high frequencies. */
INLINE void add_correlations(const Blocks *a, const Blocks *b, Vec features[2])
{
    Vec product[2] = {0}, first[2] = {0}, second[2] = {0};
#pragma GCC unroll 64
    for (int bin = 1; bin < AREA; bin++) {
        const int high = RING[bin] >= HIGH_RING;
        product[high] += a->at[bin] * b->at[bin];
        first[high] += a->at[bin] * a->at[bin];
        second[high] += b->at[bin] * b->at[bin];
    }
    for (int high = 0; high < 2; high++)
        features[high] = product[high] / vec_sqrt((first[high] + 10 * LEAST_ENERGY) *
                                                  (second[high] + 10 * LEAST_ENERGY));
}

/* The shares of pixels with a channel at the floor or the ceiling, and of those that repeat their
 * neighbour, as drawn pixels do. */
INLINE void add_shares(const SdEncoding *encoding, const Blocks pixels[3], Vec features[3])
{
    IntVec counts[3] = {0};
    for (int i = 0; i < AREA; i++) {
        Vec rgb[3] = {pixels[0].at[i], pixels[1].at[i], pixels[2].at[i]};
        from_opponent_vectors(rgb, 0);
        counts[0] -= vec_min(rgb[0], vec_min(rgb[1], rgb[2])) < encoding->floor + ROUNDING;
        counts[1] -= vec_max(rgb[0], vec_max(rgb[1], rgb[2])) > encoding->ceiling - ROUNDING;
        counts[2] -= vec_abs(pixels[0].at[i] - pixels[0].at[i ^ 1]) < ROUNDING;
    }
    for (int i = 0; i < 3; i++)
        features[i] = __builtin_convertvector(counts[i], Vec) * (1.0f / AREA);
}

static void describe_blocks(const SdEncoding *encoding, const Blocks pixels[3], Vec *features)
{
    Blocks dct[3];
    for (int plane = 0; plane < 3; plane++)
        describe_plane(&pixels[plane], &dct[plane], features + plane * SD_PLANE_FEATURES);
    Vec *joint = features + 3 * SD_PLANE_FEATURES;
    for (int plane = 0; plane < 3; plane++)
        add_correlations(&dct[plane], &dct[(plane + 1) % 3], joint + 2 * plane);
    add_shares(encoding, pixels, features + SD_FEATURE_AT_FLOOR);
    joint[9] = vec_log(vec_abs(features[SD_FEATURE_BRIGHTNESS]) + 0.01f);
}

static void extract(const SdEncoding *encoding, float tilt, const SdPlanes *planes, SdRect area,
                    SdMaps out)
{
    const int columns = area.width / SIDE;
    Blocks pixels[3];
    Vec features[SD_FINEST_FEATURES];
    for (int row = 0; row < area.height / SIDE; row++)
        for (int column = 0; column < columns; column += LANES) {
            const int x = area.x + column * SIDE, y = area.y + row * SIDE;
            const int count = MIN(LANES, columns - column);
            load_planes(planes, tilt, x, y, count, 3, pixels);
            describe_blocks(encoding, pixels, features);
            if (out.channels == SD_FINEST_FEATURES) {
                load_planes(planes, tilt, x + SIDE / 2, y + SIDE / 2, count, 1, pixels);
                describe_plane(&pixels[0], &pixels[1], features + SD_BLOCK_FEATURES);
            }
            /* Lanes past the row's end hold nothing of use, and may not be finite. */
            const IntVec wanted = (IntVec){LANE_NUMBERS} < count;
            for (int i = 0; i < out.channels; i++)
                vec_store(sd_maps_row(out, i) + row * columns + column,
                          vec_select(wanted, features[i], (Vec){0}));
        }
}

SD_DEFINE_KERNELS(SdFeatureKernels, sd_feature_kernels) = {extract};
