#include "base/order.h"

/* Hoare's selection. It leaves no larger value before the one at `rank`. */
float sd_select(float *values, int count, int rank)
{
    for (int first = 0, last = count - 1; first < last;) {
        const float pivot = values[rank];
        int left = first, right = last;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left > right)
                break;
            const float moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        first = right < rank ? left : first;
        last = rank < left ? right : last;
    }
    return values[rank];
}

float sd_median(float *values, int count)
{
    const float upper = sd_select(values, count, count / 2);
    return count % 2 ? upper : (upper + sd_select(values, count / 2, count / 2 - 1)) / 2;
}
