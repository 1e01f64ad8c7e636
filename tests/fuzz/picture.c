/* The first byte chooses the result's format, and the rest is the file. A stand-in for the host
 * gives a small picture, so that what we parse of its formats is reached too. */
#include "picture.h"
#include "bytes.h"
#include "fuzz.h"

#define MOST_BYTES (1 << 20)

static gboolean read_blank(Picture *picture, GError **error)
{
    picture->raster = raster_plain(2, 2, 3, sd_sample_type("u8"));
    return picture_prepare(picture, error);
}

static const Codec host = {read_blank, .takes_any = TRUE};

static Picture *read_small(GBytes *file, GError **error)
{
    const Format *format = format_of_content(file, "a.bmp", &host, error);
    g_autoptr(Picture) header = format ? picture_parse(file, format, &host, TRUE, error) : NULL;
    if (header && raster_bytes(&header->raster) > MOST_BYTES)
        g_set_error_literal(error, SD_ERROR, SD_ERROR_LIMIT, "too slow to try");
    return *error ? NULL : picture_parse(file, format, &host, FALSE, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Format *const targets[] = {&jpeg_format, &png_format, &tiff_format, &pnm_format,
                                            &fits_format};
    if (size == 0)
        return 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = g_bytes_new(data + 1, size - 1);
    g_autoptr(Picture) picture = read_small(file, &error);
    const Format *format = targets[data[0] % G_N_ELEMENTS(targets)];
    g_autoptr(GBytes) result = picture ? picture_write(picture, format, 0, &error) : NULL;
    if (!result) {
        check_refusal(error);
        return 0;
    }
    g_autoptr(Picture) again = picture_parse(result, format, &host, FALSE, &error);
    g_assert_no_error(error);
    g_assert_cmpint(again->raster.width, ==, picture->raster.width);
    return 0;
}
