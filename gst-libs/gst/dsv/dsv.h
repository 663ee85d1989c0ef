#pragma once

#include <gst/dsv/gstdsvmessage.h>
#include <gst/dsv/gstdsvmeta.h>
