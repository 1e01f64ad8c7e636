/* For sliding.c: moves a tile's patches into blocks and back.
 *
 * A vector should hold the same pixel of many patches, but the patches lie `spacing` pixels apart,
 * and gathering them would be slow. So the pixels are reordered once, in two steps:
 *
 * 1. The tile's rows are laid end to end in a flat array. Their pitch is chosen so that a patch
 *    begins at every spacing-th index, which staggers the rows of patches as a lattice.
 * 2. The flat array is dealt out like cards into `spacing` arrays, the phases: index i goes to
 *    place i / spacing of phase i % spacing. Signal processing calls this a polyphase split.
 *
 * With a spacing of 3, and capitals for the patches' first pixels:
 *
 *     flat      A a₁ a₂ B b₁ b₂ C c₁ c₂
 *     phase 0   A  B  C
 *     phase 1   a₁ b₁ c₁
 *     phase 2   a₂ b₂ c₂
 *
 * Pixel p of patch n then lies at offset[p] + n, so one load takes it from consecutive patches. */
#pragma once

#include "patches/block.h"
#include "patches/kernels.h"

/* The patches in a block. */
enum {
    WIDTH = SD_MAX_LANES
};

typedef struct {
    int spacing, side;
    SdRect area;
    int pitch, start;              /* pixel (x, y) of the area has index start + y·pitch + x */
    int patches;                   /* their count, rounded up to a multiple of WIDTH */
    int phase_length;              /* floats from one phase to the next */
    int offset[SD_MAX_PATCH_AREA]; /* of each pixel of a patch, in the dealt-out array */
    /* A patch's pixels, sorted by the phase that they lie in, and where each phase begins. */
    int by_phase[SD_MAX_PATCH_AREA], first_in_phase[SD_MAX_SPACING + 1];
} Lattice;

/* One plane's noisy pixels and weighted sums, both dealt out, and a weight for each patch. The
 * weights have zeros before and after them. */
typedef struct {
    float *noisy, *sums, *weights;
} Phases;

/* How far each row of patches is shifted from the last, to spread them most evenly. */
static int best_shift(int spacing)
{
    static const int shifts[SD_MAX_SPACING + 1] = {0, 0, 1, 1, 2, 2, 2, 2, 3,
                                                   2, 3, 3, 5, 5, 4, 4, 7};
    return shifts[spacing];
}

static int modulo(int value, int divisor)
{
    return value - sd_floor_divide(value, divisor) * divisor;
}

static Lattice lay_lattice(SdRect area, int side, int spacing)
{
    const int shift = best_shift(spacing);
    Lattice lattice = {.spacing = spacing, .side = side, .area = area};
    lattice.pitch = area.width + modulo(shift - area.width, spacing);
    lattice.start = modulo(area.x + shift * area.y, spacing);
    const int last_corner =
        lattice.start + (area.height - side) * lattice.pitch + area.width - side;
    lattice.patches = sd_round_up(last_corner / spacing + 1, WIDTH);
    lattice.phase_length =
        sd_round_up(lattice.patches + side * lattice.pitch / spacing + side + 1, WIDTH) | WIDTH;
    for (int pixel = 0; pixel < side * side; pixel++) {
        const int index = pixel / side * lattice.pitch + pixel % side;
        lattice.offset[pixel] = index % spacing * lattice.phase_length + index / spacing;
    }
    int count = 0;
    for (int phase = 0; phase < spacing; phase++) {
        for (int pixel = 0; pixel < side * side; pixel++)
            if (lattice.offset[pixel] / lattice.phase_length == phase)
                lattice.by_phase[count++] = pixel;
        lattice.first_in_phase[phase + 1] = count;
    }
    return lattice;
}

static float *row_in(const Lattice *lattice, float *flat, int x, int y)
{
    return flat + lattice->start + (y - lattice->area.y) * lattice->pitch + (x - lattice->area.x);
}

/* Takes both steps. The gaps between the rows keep what `flat` held, which is finite. Patches that
 * span a gap add only to the tile's margin, which is thrown away. */
static void deal_out(const Lattice *lattice, const SdPlanes *planes, int plane, float *flat,
                     float *phases)
{
    const SdRect area = lattice->area;
    for (int y = area.y; y < area.y + area.height; y++)
        memcpy(row_in(lattice, flat, area.x, y), sd_planes_at(planes, plane, area.x, y),
               sizeof(float) * area.width);

    const int spacing = lattice->spacing, length = lattice->phase_length;
    for (int at = 0; at < length; at += LANES)
        for (int first = 0; first < spacing; first += LANES) {
            Vec square[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                square[i] = vec_load(flat + (at + i) * spacing + first);
            vec_transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (first + i < spacing)
                    vec_store(phases + (first + i) * length + at, square[i]);
        }
}

/* For a vector of pixels in one phase: the total weight of the patches that cover them. */
INLINE Vec coverage(const Lattice *lattice, const SdBasis *basis, const float *weights, int phase)
{
    Vec total = vec_fill(1e-20f);
    for (int i = lattice->first_in_phase[phase]; i < lattice->first_in_phase[phase + 1]; i++) {
        const int pixel = lattice->by_phase[i];
        total += basis->window[pixel] *
                 vec_load(weights - (lattice->offset[pixel] - phase * lattice->phase_length));
    }
    return total;
}

/* Divides the weights out of the sums, and undoes deal_out(). A store may hold more lanes than
 * there are phases, so the stores go in an order in which later ones overwrite that excess. */
static void gather_in(const Lattice *lattice, const SdBasis *basis, const Phases *phases,
                      float *flat, SdPlanes *out, int plane)
{
    const int spacing = lattice->spacing, length = lattice->phase_length;
    for (int at = 0; at < length; at += LANES)
        for (int first = (spacing - 1) / LANES * LANES; first >= 0; first -= LANES) {
            Vec square[LANES] = {0};
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (first + i < spacing)
                    square[i] = vec_load(phases->sums + (first + i) * length + at) /
                                coverage(lattice, basis, phases->weights + at, first + i);
            vec_transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                vec_store(flat + (at + i) * spacing + first, square[i]);
        }

    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        memcpy(sd_planes_at(out, plane, rect.x, y), row_in(lattice, flat, rect.x, y),
               sizeof(float) * rect.width);
}

INLINE void load_block(const Lattice *lattice, const float *phases, float *block)
{
#pragma GCC unroll 4
    for (int pixel = 0; pixel < lattice->side * lattice->side; pixel++)
        for (int lane = 0; lane < WIDTH; lane += LANES)
            vec_store(block + pixel * WIDTH + lane,
                      vec_load(phases + lattice->offset[pixel] + lane));
}

/* load_block() and block_dct() in one, which saves a trip through memory. */
INLINE void load_dct(const Lattice *lattice, const float *phases, float *block)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        for (int row = 0; row < 8; row++) {
            float pixels[8 * LANES] ALIGNED;
            UNROLL
            for (int i = 0; i < 8; i++)
                vec_store(pixels + i * LANES,
                          vec_load(phases + lattice->offset[row * 8 + i] + lane));
            dct_forward(pixels, LANES, block + row * 8 * WIDTH + lane, WIDTH);
        }
        for (float *column = block + lane; column < block + 8 * WIDTH; column += WIDTH)
            dct_forward(column, 8 * WIDTH, column, 8 * WIDTH);
    }
}
