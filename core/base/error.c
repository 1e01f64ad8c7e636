#include "sparse.h"

GQuark sd_error_quark(void)
{
    return g_quark_from_static_string("sparse-denoise-error");
}
