#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "dsv/support/module.h"

// Gives the body to `receive` piece by piece, which may throw to stop. Throws the cause of a
// failure. It is in the module "download".
DSV_MODULE_ENTRY void dsv_download(const std::string& url,
                                   const std::function<void(std::string_view)>& receive);
