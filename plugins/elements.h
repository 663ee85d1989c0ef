#pragma once

#include "common/element.h"

namespace dsv {

ElementType brightness_element();
ElementType compress_element();
ElementType defocus_element();
ElementType detect_element();
ElementType export_element();
ElementType noise_element();
ElementType regions_element();
ElementType rgb_element();
ElementType score_element();
ElementType select_element();
ElementType track_element();
ElementType truth_element();

}  // namespace dsv
