/* Where a preview should open: noise shows on smooth dark tones, and its cost shows at edges. */
#include "sparse.h"

#include <math.h>
#include <stdlib.h>

enum {
    SMOOTH_STEP = 6,  /* between neighbours, of 255 */
    STRONG_STEP = 40, /* a harder edge shows no more */
    DARKEST = 8,      /* noise is clipped away below this */
    PLACES = 24,      /* tried each way */
};

/* How much less a place at a corner is worth, since the subject is seldom there. */
static const double CORNER_LOSS = 0.3;

static double worth_of(const guint8 *grey, int stride, SdRect place)
{
    double noise = 0, detail = 0;
    for (int y = place.y; y < place.y + place.height - 1; y++) {
        for (int x = place.x; x < place.x + place.width - 1; x++) {
            const guint8 *at = grey + (gsize)y * stride + x;
            if (MIN(at[0], MIN(at[1], at[stride])) < DARKEST)
                continue;
            const int step = abs(at[1] - at[0]) + abs(at[stride] - at[0]);
            if (step <= SMOOTH_STEP)
                noise += 255 - at[0];
            else
                detail += MIN(step, STRONG_STEP);
        }
    }
    return sqrt(noise * detail);
}

SdRect sd_find_showcase(const guint8 *grey, int stride, SdRect area, int width, int height)
{
    width = MIN(width, area.width);
    height = MIN(height, area.height);
    SdRect best = {0};
    double most = -1;
    for (int row = 0; row <= PLACES; row++) {
        for (int column = 0; column <= PLACES; column++) {
            const double across = (double)column / PLACES, down = (double)row / PLACES;
            const SdRect place = {area.x + (int)(across * (area.width - width)),
                                  area.y + (int)(down * (area.height - height)), width, height};
            const double remoteness = hypot(across - 0.5, down - 0.5) * G_SQRT2;
            const double worth =
                (1 + worth_of(grey, stride, place)) * (1 - CORNER_LOSS * remoteness);
            if (worth > most) {
                most = worth;
                best = place;
            }
        }
    }
    return best;
}
