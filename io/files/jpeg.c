/* JPEG's pixels, through libjpeg. */
#include "jpeg-xmp.h"
#include "metadata.h"
#include "refuse.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

#define DEFAULT_QUALITY 95
#define APP_MARKERS 16
#define MARKER_LOSSLESS 0xC3
#define MOST_STRAY_BYTES 16

/* What a result takes over from a JPEG input. */
typedef struct {
    GArray *markers;
    GBytes *trailer;
    J_COLOR_SPACE space;
    gboolean progressive;
    struct {
        int across, down;
        JQUANT_TBL table;
    } components[3];
} Original;

typedef struct {
    struct jpeg_error_mgr errors; /* first, so that a callback finds the rest */
    jmp_buf escape;
    char message[JMSG_LENGTH_MAX];
    struct jpeg_decompress_struct input;
    struct jpeg_compress_struct output;
    unsigned char *data;
    unsigned long length;
} Coder;

static void escape(j_common_ptr codec)
{
    Coder *coder = (Coder *)codec->err;
    codec->err->format_message(codec, coder->message);
    longjmp(coder->escape, 1);
}

/* Bytes left over after coded data are a sign of damage, unless they are few or only pad it. */
static gboolean are_harmless_strays(const Coder *coder)
{
    const int count = coder->errors.msg_parm.i[0];
    if (coder->input.input_scan_number == 0 || count <= MOST_STRAY_BYTES)
        return TRUE;
    const JOCTET *last = coder->input.src->next_input_byte - MOST_STRAY_BYTES;
    return memcmp(last, last + 1, MOST_STRAY_BYTES - 1) == 0;
}

/* libjpeg only warns of damaged data, and also of oddities that leave the picture whole. */
static void judge_warning(j_common_ptr codec, int level)
{
    const int code = codec->err->msg_code;
    const gboolean harmless =
        level >= 0 || code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR ||
        code == JWRN_ADOBE_XFORM || code == JWRN_BOGUS_ICC ||
        (code == JWRN_EXTRANEOUS_DATA && are_harmless_strays((const Coder *)codec->err));
    if (!harmless)
        escape(codec);
}

static void coder_start(Coder *coder)
{
    coder->input.err = coder->output.err = jpeg_std_error(&coder->errors);
    coder->errors.error_exit = escape;
    coder->errors.emit_message = judge_warning;
}

static void coder_clear(Coder *coder)
{
    jpeg_destroy_compress(&coder->output);
    jpeg_destroy_decompress(&coder->input);
    free(coder->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Coder, coder_clear)

/* libjpeg-turbo 3 takes such a file, whose blocks are single samples. We could not write it back.
 */
static gboolean is_lossless(j_decompress_ptr input)
{
#if JPEG_LIB_VERSION >= 70
    return input->min_DCT_h_scaled_size == 1;
#else
    return input->min_DCT_scaled_size == 1;
#endif
}

static gboolean refuse_input(const Coder *coder, GError **error)
{
    switch (coder->errors.msg_code) {
    case JWRN_JPEG_EOF:
        return refuse_for(error, CAUSE_CUT_SHORT);
    case JERR_BAD_PRECISION:
        return refuse_samples(error, SD_SAMPLE_UNSIGNED, coder->errors.msg_parm.i[0]);
    case JERR_SOF_UNSUPPORTED:
        return refuse_kind(error, "JPEG", _("it is lossless or hierarchical"));
    case JERR_EMPTY_IMAGE:
    case JERR_FRACT_SAMPLE_NOTIMPL:
    case JERR_IMAGE_TOO_BIG:
        return refuse_kind(error, "JPEG", coder->message);
    case JERR_OUT_OF_MEMORY:
        return refuse(error, "%s", g_strerror(ENOMEM));
    default:
        return refuse_damaged(error, coder->message);
    }
}

static void original_free(gpointer data)
{
    Original *original = data;
    g_array_unref(original->markers);
    g_bytes_unref(original->trailer);
    g_free(original);
}

static void keep_original(Picture *picture, j_decompress_ptr input)
{
    Original *original = picture->state = g_new0(Original, 1);
    picture->free_state = original_free;
    original->markers = segments_new();
    for (jpeg_saved_marker_ptr marker = input->marker_list; marker; marker = marker->next)
        segments_add(original->markers, marker->marker,
                     g_bytes_new(marker->data, marker->data_length));
    const gsize left = picture->header_only ? 0 : input->src->bytes_in_buffer;
    original->trailer = bytes_slice(picture->file, g_bytes_get_size(picture->file) - left, left);
    original->space = input->jpeg_color_space;
    original->progressive = input->progressive_mode;
    for (int c = 0; c < input->num_components; c++) {
        const jpeg_component_info *component = &input->comp_info[c];
        original->components[c].across = component->h_samp_factor;
        original->components[c].down = component->v_samp_factor;
        if (component->quant_table)
            original->components[c].table = *component->quant_table;
    }
}

static gboolean decode(Picture *picture, Coder *coder, GError **error)
{
    j_decompress_ptr input = &coder->input;
    if (setjmp(coder->escape) != 0)
        return refuse_input(coder, error);
    jpeg_create_decompress(input);
    jpeg_mem_src(input, g_bytes_get_data(picture->file, NULL), g_bytes_get_size(picture->file));
    jpeg_save_markers(input, MARKER_COMMENT, G_MAXUINT16);
    for (int i = 0; i < APP_MARKERS; i++)
        jpeg_save_markers(input, MARKER_APP(i), G_MAXUINT16);
    jpeg_read_header(input, TRUE);
    if (is_lossless(input))
        ERREXIT1(input, JERR_SOF_UNSUPPORTED, MARKER_LOSSLESS);
    if (input->out_color_space == JCS_CMYK)
        return refuse_colours(error, "CMYK");
    if (input->out_color_space == JCS_UNKNOWN)
        return refuse_for(error, CAUSE_CHANNELS);

    unsigned length = 0;
    jpeg_read_icc_profile(input, &coder->data, &length);
    colour_set_profile(&picture->colour, coder->data, length);
    if (input->saw_JFIF_marker && input->density_unit <= 2)
        picture->resolution =
            (Resolution){input->X_density, input->Y_density, UNIT_NONE + input->density_unit};
    Raster *raster = &picture->raster;
    *raster = raster_plain((int)input->image_width, (int)input->image_height, input->num_components,
                           sd_sample_type("u8"));
    if (!picture_prepare(picture, error))
        return FALSE;
    if (!picture->header_only) {
        jpeg_start_decompress(input);
        for (int y = 0; y < raster->height; y++)
            jpeg_read_scanlines(input, &(JSAMPROW){raster_at(raster, 0, y)}, 1);
        /* jpeg_finish_decompress() would go on to the end too, but would free the markers. */
        while (!jpeg_input_complete(input))
            jpeg_consume_input(input);
    }
    keep_original(picture, input);
    return TRUE;
}

static gboolean read_jpeg(Picture *picture, GError **error)
{
    g_auto(Coder) coder = {0};
    coder_start(&coder);
    if (!decode(picture, &coder, error))
        return FALSE;
    const Original *original = picture->state;
    return markers_inspect(picture, original->markers, original->trailer, error);
}

/* A denoised picture has smooth shades that its input's coarse tables would turn into blocks. So
 * each step is the finer of the input's and the standard's. */
static void refine_tables(j_compress_ptr output, const Original *original)
{
    JQUANT_TBL tables[3];
    for (int c = 0; c < output->num_components; c++) {
        tables[c] = *output->quant_tbl_ptrs[output->comp_info[c].quant_tbl_no];
        for (int i = 0; i < DCTSIZE2; i++)
            tables[c].quantval[i] =
                CLAMP(original->components[c].table.quantval[i], 1, tables[c].quantval[i]);
    }
    for (int c = 0; c < output->num_components; c++) {
        const gboolean repeats = c > 0 && memcmp(tables[c].quantval, tables[c - 1].quantval,
                                                 sizeof tables[c].quantval) == 0;
        output->comp_info[c].quant_tbl_no = repeats ? output->comp_info[c - 1].quant_tbl_no : c;
        if (!output->quant_tbl_ptrs[c])
            output->quant_tbl_ptrs[c] = jpeg_alloc_quant_table((j_common_ptr)output);
        *output->quant_tbl_ptrs[c] = tables[c];
    }
}

static void set_density(j_compress_ptr output, Resolution resolution)
{
    if (resolution.unit == UNIT_CENTIMETRE && resolution.x != rint(resolution.x))
        resolution = (Resolution){2.54 * resolution.x, 2.54 * resolution.y, UNIT_INCH};
    if (fmin(resolution.x, resolution.y) < 1 || fmax(resolution.x, resolution.y) > G_MAXUINT16)
        return;
    output->density_unit = resolution.unit - UNIT_NONE;
    output->X_density = lrint(resolution.x);
    output->Y_density = lrint(resolution.y);
}

/* With no original, the colours keep their full resolution. */
static void set_up(j_compress_ptr output, const Picture *picture, const Original *original,
                   int quality)
{
    output->image_width = picture->raster.width;
    output->image_height = picture->raster.height;
    output->input_components = picture->raster.colours;
    output->in_color_space = picture->raster.colours == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(output);
    if (original)
        jpeg_set_colorspace(output, original->space);
    jpeg_set_quality(output, quality > 0 ? quality : DEFAULT_QUALITY, TRUE);
    for (int c = 0; c < output->num_components; c++) {
        output->comp_info[c].h_samp_factor = original ? original->components[c].across : 1;
        output->comp_info[c].v_samp_factor = original ? original->components[c].down : 1;
    }
    if (!original) {
        set_density(output, picture->resolution);
        return;
    }
    output->write_JFIF_header = output->write_Adobe_marker = FALSE; /* the original's follow */
    if (quality == 0)
        refine_tables(output, original);
    if (original->progressive)
        jpeg_simple_progression(output);
}

static gboolean encode(Coder *coder, const Picture *picture, const Original *original,
                       const GArray *markers, int quality)
{
    j_compress_ptr output = &coder->output;
    if (setjmp(coder->escape) != 0) {
        if (output->dest)
            output->dest->term_destination(output); /* brings `data` up to date */
        return FALSE;
    }
    jpeg_create_compress(output);
    jpeg_mem_dest(output, &coder->data, &coder->length);
    set_up(output, picture, original, quality);
    jpeg_start_compress(output, TRUE);
    FOR_SEGMENTS (marker, markers)
        jpeg_write_marker(output, (int)marker->kind, g_bytes_get_data(marker->data, NULL),
                          g_bytes_get_size(marker->data));
    GBytes *profile = picture->colour.profile;
    if (profile && !original)
        jpeg_write_icc_profile(output, g_bytes_get_data(profile, NULL), g_bytes_get_size(profile));
    for (int y = 0; y < picture->raster.height; y++)
        jpeg_write_scanlines(output, &(JSAMPROW){raster_at(&picture->raster, 0, y)}, 1);
    jpeg_finish_compress(output);
    return TRUE;
}

static GBytes *write_jpeg(Picture *picture, const Format *format, int quality, GError **error)
{
    const Original *original = picture->format == format ? picture->state : NULL;
    g_autoptr(GArray) markers =
        original ? markers_carried(picture, original->markers, original->trailer) : segments_new();
    if (!original)
        jpeg_xmp_split(picture, markers);
    g_auto(Coder) coder = {0};
    coder_start(&coder);
    if (!encode(&coder, picture, original, markers, quality)) {
        refuse_encoding(error, coder.message);
        return NULL;
    }
    GBytes *result = g_bytes_new_take(g_steal_pointer(&coder.data), coder.length);
    return original ? markers_append_trailer(result, picture->file, original->trailer, error)
                    : result;
}

const Format jpeg_format = {
    .name = "JPEG",
    .suffixes = {"jpg", "jpeg", "jpe", "jfif"},
    .types = {"u8"},
    .holds = HOLDS_GREY | HOLDS_RGB | HOLDS_PROFILE | HOLDS_EXIF | HOLDS_IPTC | HOLDS_ORIENTATION |
             HOLDS_RESOLUTION | HOLDS_VERBATIM,
    .longest_side = JPEG_MAX_DIMENSION,
    .codec = &(const Codec){read_jpeg, write_jpeg},
    .attach = metadata_attach,
};
