#pragma once

#include <gst/gst.h>

#include "dsv/support/files.h"

namespace dsv {

// Throws if `path` cannot be written, or if any element in `writer`'s pipeline reads or writes it.
void require_free_output(GstElement* writer, const fs::path& path);

}  // namespace dsv
