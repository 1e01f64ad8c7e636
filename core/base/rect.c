#include "base/rect.h"

SdRect sd_rect_grow(SdRect rect, int margin)
{
    return (SdRect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                    rect.height + 2 * margin};
}

SdRect sd_rect_intersect(SdRect a, SdRect b)
{
    const int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    const int width = MIN(a.x + a.width, b.x + b.width) - x;
    const int height = MIN(a.y + a.height, b.y + b.height) - y;
    return width > 0 && height > 0 ? (SdRect){x, y, width, height} : (SdRect){0};
}

SdRect sd_rect_union(SdRect a, SdRect b)
{
    if (!a.width || !b.width)
        return a.width ? a : b;
    const int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (SdRect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                    MAX(a.y + a.height, b.y + b.height) - y};
}

SdRect sd_rect_cells(SdRect rect, int side, int origin)
{
    const int x = sd_floor_divide(rect.x - origin, side),
              y = sd_floor_divide(rect.y - origin, side);
    return (SdRect){x, y, sd_floor_divide(rect.x + rect.width - 1 - origin, side) - x + 1,
                    sd_floor_divide(rect.y + rect.height - 1 - origin, side) - y + 1};
}

SdRect sd_rect_of_cells(SdRect cells, int side, int origin)
{
    return (SdRect){cells.x * side + origin, cells.y * side + origin, cells.width * side,
                    cells.height * side};
}
