/* HEIC and AVIF, through libheif. libvips would drop the code points that say what the colours
 * mean, and GIMP 2.10 the depth. */
#include "bytes.h"
#include "headers.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <libheif/heif.h>

#define DEFAULT_QUALITY 90
#define FIXED_VERSION 0x01140000 /* 1.20; 1.15 has the fault, and 1.23 has not */
#define MAX_BLOCKS 64
#define XMP_TYPE "application/rdf+xml"

typedef struct heif_context Context;
typedef struct heif_image_handle Handle;
typedef struct heif_image Frame;
typedef struct heif_encoder Encoder;
typedef struct heif_encoding_options Options;
typedef struct heif_color_profile_nclx Nclx;
typedef struct heif_error Status;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Context, heif_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handle, heif_image_handle_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, heif_image_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, heif_encoder_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, heif_encoding_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nclx, heif_nclx_color_profile_free)

static gboolean was_read(Status status, const Picture *picture, GError **error)
{
    if (status.code == heif_error_Ok)
        return TRUE;
    if (status.subcode == heif_suberror_End_of_data)
        return refuse_for(error, CAUSE_CUT_SHORT);
    return status.code == heif_error_Invalid_input || status.code == heif_error_Decoder_plugin_error
               ? refuse_damaged(error, status.message)
               : refuse_kind(error, picture->format->name, status.message);
}

static gboolean was_written(Status status, GError **error)
{
    return status.code == heif_error_Ok || refuse_encoding(error, status.message);
}

static enum heif_chroma interleaving(const Raster *raster)
{
    if (raster->bits == 8)
        return raster->alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    if (G_BYTE_ORDER == G_BIG_ENDIAN)
        return raster->alpha ? heif_chroma_interleaved_RRGGBBAA_BE
                             : heif_chroma_interleaved_RRGGBB_BE;
    return raster->alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
}

static void read_colours(Picture *picture, const Handle *handle)
{
    g_autoptr(Nclx) nclx = NULL;
    heif_image_handle_get_nclx_color_profile(handle, &nclx);
    if (nclx)
        colour_set_cicp(&picture->colour, 3,
                        (Cicp){nclx->color_primaries, nclx->transfer_characteristics});
    const gsize length = heif_image_handle_get_raw_color_profile_size(handle);
    g_autofree void *profile = g_malloc(length);
    if (length > 0 &&
        heif_image_handle_get_raw_color_profile(handle, profile).code == heif_error_Ok)
        colour_set_profile(&picture->colour, profile, length);
    colour_widen(&picture->colour);
}

static void read_metadata(Picture *picture, const Handle *handle)
{
    g_autoptr(GBytes) exif = NULL;
    g_autoptr(GBytes) xmp = NULL;
    heif_item_id ids[MAX_BLOCKS];
    const int count =
        heif_image_handle_get_list_of_metadata_block_IDs(handle, NULL, ids, MAX_BLOCKS);
    for (int i = 0; i < count; i++) {
        const gsize length = heif_image_handle_get_metadata_size(handle, ids[i]);
        void *data = g_malloc0(length + 1);
        g_autoptr(GBytes) block = g_bytes_new_take(data, length);
        heif_image_handle_get_metadata(handle, ids[i], data);
        if (!exif && g_str_equal(heif_image_handle_get_metadata_type(handle, ids[i]), "Exif"))
            exif = bytes_slice(block, 4 + bytes_number(block, 0, 4, TRUE), length);
        else if (!xmp &&
                 g_str_equal(heif_image_handle_get_metadata_content_type(handle, ids[i]), XMP_TYPE))
            xmp = g_bytes_ref(block);
        else
            note(picture->lost, "%s", NAME_UNREADABLE);
    }
    metadata_read_blocks(picture, exif, xmp);
}

/* The box that lists the file's items comes second. */
static void note_other_items(Picture *picture, const Handle *handle)
{
    const guint64 start = bytes_number(picture->file, 0, 4, TRUE);
    g_autoptr(GBytes) items =
        bytes_slice(picture->file, start, bytes_number(picture->file, start, 4, TRUE));
    const gboolean apple = bytes_hold(items, "aux:hdrgainmap");
    if (apple || bytes_hold(items, "tmap"))
        note(picture->lost, "%s", NAME_GAIN_MAP);
    if (heif_image_handle_get_number_of_auxiliary_images(
            handle, LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > apple)
        note(picture->lost, "%s", _("the depth map or masks"));
    if (heif_image_handle_get_number_of_thumbnails(handle) > 0)
        note(picture->lost, "%s", NAME_THUMBNAIL);
    note_signature(picture, picture->file);
}

static gboolean decode(Picture *picture, const Handle *handle, GError **error)
{
    Raster *raster = &picture->raster;
    g_autoptr(Frame) frame = NULL;
    if (!check_threads(error) || !was_read(heif_decode_image(handle, &frame, heif_colorspace_RGB,
                                                             interleaving(raster), NULL),
                                           picture, error))
        return FALSE;
    int stride = 0;
    const guint8 *rows = heif_image_get_plane_readonly(frame, heif_channel_interleaved, &stride);
    if (!rows || heif_image_get_width(frame, heif_channel_interleaved) != raster->width ||
        heif_image_get_height(frame, heif_channel_interleaved) != raster->height ||
        heif_image_get_bits_per_pixel_range(frame, heif_channel_interleaved) != raster->bits)
        return refuse_damaged(error, NULL);
    for (int y = 0; y < raster->height; y++)
        memcpy(raster_at(raster, 0, y), rows + (gsize)y * stride, raster_row_bytes(raster));
    if (raster->bits > 8)
        raster_rescale(raster, (1u << raster->bits) - 1, G_MAXUINT16);
    return TRUE;
}

static gboolean read_heif(Picture *picture, GError **error)
{
    g_autoptr(GBytes) brands =
        bytes_slice(picture->file, 0, bytes_number(picture->file, 0, 4, TRUE));
    if (bytes_hold(brands, "avis") || bytes_hold(brands, "msf1"))
        return refuse_for(error, CAUSE_ANIMATION);
    g_autoptr(Context) context = heif_context_alloc();
    g_autoptr(Handle) handle = NULL;
    if (!was_read(heif_context_read_from_memory_without_copy(context,
                                                             g_bytes_get_data(picture->file, NULL),
                                                             g_bytes_get_size(picture->file), NULL),
                  picture, error) ||
        !was_read(heif_context_get_primary_image_handle(context, &handle), picture, error))
        return FALSE;
    if (heif_context_get_number_of_top_level_images(context) > 1)
        return refuse_for(error, CAUSE_PAGES);
    const int bits = heif_image_handle_get_luma_bits_per_pixel(handle);
    if (bits < 8 || bits > 16)
        return refuse_damaged(error, NULL);
    Raster *raster = &picture->raster;
    *raster =
        raster_plain(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle),
                     heif_image_handle_has_alpha_channel(handle) ? 4 : 3,
                     sd_sample_type(bits > 8 ? "u16" : "u8"));
    raster->bits = bits;
    raster->associated = raster->alpha && heif_image_handle_is_premultiplied_alpha(handle);
    read_colours(picture, handle);
    read_metadata(picture, handle);
    note_other_items(picture, handle);
    return picture_prepare(picture, error) &&
           (picture->header_only || decode(picture, handle, error));
}

static Frame *make_frame(Picture *picture, GError **error)
{
    Raster *raster = &picture->raster;
    g_autoptr(Frame) frame = NULL;
    if (!was_written(heif_image_create(raster->width, raster->height, heif_colorspace_RGB,
                                       interleaving(raster), &frame),
                     error) ||
        !was_written(heif_image_add_plane(frame, heif_channel_interleaved, raster->width,
                                          raster->height, raster->bits),
                     error))
        return NULL;
    if (raster->bits > 8)
        raster_rescale(raster, G_MAXUINT16, (1u << raster->bits) - 1);
    int stride = 0;
    guint8 *rows = heif_image_get_plane(frame, heif_channel_interleaved, &stride);
    for (int y = 0; y < raster->height; y++)
        memcpy(rows + (gsize)y * stride, raster_at(raster, 0, y), raster_row_bytes(raster));
    const Colour *colour = &picture->colour;
    if (colour->profile && !(colour->derived && colour->cicp.transfer))
        heif_image_set_raw_color_profile(frame, "prof", g_bytes_get_data(colour->profile, NULL),
                                         g_bytes_get_size(colour->profile));
    return g_steal_pointer(&frame);
}

static enum heif_compression_format compression_of(const Format *format)
{
    return format == &avif_format ? heif_compression_AV1 : heif_compression_HEVC;
}

static gboolean can_write(const Format *format, GError **error)
{
    G_GNUC_UNUSED g_autoptr(Context) context = heif_context_alloc(); /* this loads the encoders */
    return check_threads(error) &&
           (heif_have_encoder_for_format(compression_of(format)) ||
            refuse(error, _("The installed libheif has no encoder for %s"), format->name));
}

static Handle *encode(Picture *picture, Context *context, const Format *format, int quality,
                      GError **error)
{
    const gboolean is_avif = format == &avif_format;
    /* The codecs have 8, 10 and 12 bits. For 10, an older libheif names a profile of AV1 that does
     * not allow them, and the encoder aborts. */
    const gboolean has_10 = !is_avif || heif_get_version_number() >= FIXED_VERSION;
    if (picture->raster.bits > 8)
        picture->raster.bits = picture->raster.bits <= 10 && has_10 ? 10 : 12;
    g_autoptr(Encoder) encoder = NULL;
    if (!was_written(heif_context_get_encoder_for_format(context, compression_of(format), &encoder),
                     error))
        return NULL;
    heif_encoder_set_lossy_quality(encoder, quality > 0 ? quality : DEFAULT_QUALITY);
    /* Many programs that show HEIC know only the phones' 4:2:0. */
    heif_encoder_set_parameter_string(encoder, "chroma", is_avif ? "444" : "420");

    const Cicp cicp = picture->colour.cicp;
    g_autoptr(Nclx) nclx = heif_nclx_color_profile_alloc();
    nclx->color_primaries = cicp.transfer ? cicp.primaries : heif_color_primaries_ITU_R_BT_709_5;
    nclx->transfer_characteristics =
        cicp.transfer ? cicp.transfer : heif_transfer_characteristic_IEC_61966_2_1;
    g_autoptr(Options) options = heif_encoding_options_alloc();
    options->output_nclx_profile = nclx;
    options->macOS_compatibility_workaround_no_nclx_profile = FALSE;
    options->save_two_colr_boxes_when_ICC_and_nclx_available = cicp.transfer != 0;

    g_autoptr(Frame) frame = make_frame(picture, error);
    Handle *handle = NULL;
    if (frame) {
        heif_image_set_nclx_color_profile(frame, nclx);
        was_written(heif_context_encode_image(context, frame, encoder, options, &handle), error);
    }
    return handle;
}

static gboolean add_block(Context *context, const Handle *handle, GBytes *block,
                          Status (*add)(Context *, const Handle *, const void *, int),
                          GError **error)
{
    return !block || was_written(add(context, handle, g_bytes_get_data(block, NULL),
                                     (int)g_bytes_get_size(block)),
                                 error);
}

static Status keep_file(G_GNUC_UNUSED Context *context, const void *data, size_t length, void *file)
{
    *(GBytes **)file = g_bytes_new(data, length);
    return (Status){.message = ""};
}

static GBytes *write_heif(Picture *picture, const Format *format, int quality, GError **error)
{
    g_autoptr(Context) context = heif_context_alloc();
    g_autoptr(Handle) handle = encode(picture, context, format, quality, error);
    g_autoptr(GBytes) exif = metadata_exif(picture->metadata);
    g_autoptr(GBytes) xmp = metadata_xmp(picture->metadata);
    GBytes *file = NULL;
    if (handle && add_block(context, handle, exif, heif_context_add_exif_metadata, error) &&
        add_block(context, handle, xmp, heif_context_add_XMP_metadata, error))
        was_written(heif_context_write(context, &(struct heif_writer){1, keep_file}, &file), error);
    return file;
}

static const Codec codec = {read_heif, write_heif, can_write};

#define HEIF_TRAITS                                                                                \
    .types = {"u8", "u16"}, .deepest = 12, .longest_side = 16384, .codec = &codec,                 \
    .holds = HOLDS_RGB | HOLDS_ALPHA | HOLDS_PROFILE | HOLDS_CICP | HOLDS_EXIF

const Format heic_format = {"HEIC", {"heic", "heif", "hif"}, HEIF_TRAITS};
const Format avif_format = {"AVIF", {"avif"}, HEIF_TRAITS};
