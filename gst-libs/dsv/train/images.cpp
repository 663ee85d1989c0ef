#include "dsv/train/images.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#include <set>

namespace dsv::training {
namespace {

constexpr int64_t kMaxImagePixels = 64'000'000;
constexpr size_t kMaxImageMegabytes = 512;

using Pixbuf = Owned<GdkPixbuf, g_object_unref>;

std::set<std::string> image_extensions() {
  std::set<std::string> extensions;
  const Owned<GSList, g_slist_free> formats(gdk_pixbuf_get_formats());
  for (const GSList* item = formats.get(); item != nullptr; item = item->next) {
    const Owned<gchar*, g_strfreev> names(
        gdk_pixbuf_format_get_extensions(static_cast<GdkPixbufFormat*>(item->data)));
    for (gchar** name = names.get(); *name != nullptr; ++name) {
      extensions.insert(fmt::format(".{}", *name));
    }
  }
  return extensions;
}

// gdk-pixbuf fills the missing part of a JPEG with grey, and says nothing.
bool is_cut_jpeg(std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xD8")) return false;
  // The segments before the first scan are skipped whole: a thumbnail has an end mark of its own.
  size_t at = 2;
  const auto byte = [&](size_t offset) { return static_cast<uint8_t>(bytes[at + offset]); };
  while (at + 4 <= bytes.size() && byte(0) == 0xFF && byte(1) != 0xDA) {
    at += byte(1) == 0xFF ? 1 : 2 + 256 * byte(2) + byte(3);
  }
  return bytes.find("\xFF\xD9", at) == std::string_view::npos;
}

Pixbuf decode(const fs::path& path) {
  Size size;
  gdk_pixbuf_get_file_info(path.c_str(), &size.width, &size.height);
  if (std::max(size.width, size.height) > kMaxFrameSide || size.area() > kMaxImagePixels) {
    throw Error("the image {} is {}, past the limit of {} a side and {} megapixels", path.string(),
                size.text(), kMaxFrameSide, kMaxImagePixels / 1'000'000);
  }
  if (is_cut_jpeg(read_file(path, kMaxImageMegabytes))) {
    throw Error("cannot read the image {}: it is truncated", path.string());
  }
  ErrorSlot error;
  const Pixbuf stored(gdk_pixbuf_new_from_file(path.c_str(), error.out()));
  if (!stored || error) throw Error("cannot read the image {}: {}", path.string(), error.message());
  return Pixbuf(gdk_pixbuf_apply_embedded_orientation(stored.get()));
}

}  // namespace

ImageList list_images(const std::vector<std::string>& folders) {
  const std::set<std::string> extensions = image_extensions();
  ImageList list;
  for (const std::string& folder : folders) {
    std::error_code failure;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink,
                                           failure);
    if (failure) throw Error("cannot read the folder {}: {}", folder, failure.message());
    std::set<fs::path> found;
    std::set<fs::path> seen{fs::canonical(folder)};
    for (; entry != fs::end(entry); ++entry) {
      const fs::path& path = entry->path();
      if (path.filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_directory()) {
        // A link may lead back up.
        if (!seen.insert(fs::canonical(path)).second) entry.disable_recursion_pending();
      } else if (extensions.contains(lower_case(path.extension().string())) && !entry->is_other()) {
        found.insert(path);
      } else {
        ++list.other_files;
      }
    }
    if (found.empty())
      throw Error("the folder {} has no images, such as PNG or JPEG files", folder);
    list.paths.insert(list.paths.end(), found.begin(), found.end());
  }
  return list;
}

RgbImage read_image(const fs::path& path) {
  Pixbuf pixbuf = decode(path);
  const Size size{gdk_pixbuf_get_width(pixbuf.get()), gdk_pixbuf_get_height(pixbuf.get())};
  if (gdk_pixbuf_get_has_alpha(pixbuf.get()) != 0) {
    constexpr guint32 kGrey = 0x808080;
    pixbuf.reset(gdk_pixbuf_composite_color_simple(pixbuf.get(), size.width, size.height,
                                                   GDK_INTERP_NEAREST, 255, 8, kGrey, kGrey));
  }
  const int step = gdk_pixbuf_get_n_channels(pixbuf.get());
  const Frame frame{
      .size = size,
      .planes = {{{gdk_pixbuf_get_pixels(pixbuf.get()), gdk_pixbuf_get_rowstride(pixbuf.get())}}},
      .components = {{{0, 0, step}, {0, 1, step}, {0, 2, step}}}};
  RgbImage image;
  read_rgb(frame, image);
  return image;
}

}  // namespace dsv::training
