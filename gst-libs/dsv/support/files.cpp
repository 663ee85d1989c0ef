#include "dsv/support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "dsv/support/error.h"

namespace dsv {
namespace {

template <class Consumer>
bool read_to_end(FILE* stream, Consumer consume) {
  std::array<char, 1 << 16> chunk;
  while (const size_t count = fread(chunk.data(), 1, chunk.size(), stream)) {
    consume(std::string_view(chunk.data(), count));
  }
  return ferror(stream) == 0;
}

template <class Consumer>
void read_in_chunks(const fs::path& path, Consumer consume) {
  const Owned<FILE, fclose> stream(fopen(path.c_str(), "rbe"));
  if (!stream || !read_to_end(stream.get(), consume)) {
    throw Error("cannot read {}: {}", path.string(), g_strerror(errno));
  }
}

bool write_all(FILE* stream, std::string_view bytes) {
  return bytes.empty() || fwrite(bytes.data(), bytes.size(), 1, stream) == 1;
}

void require_spooled(bool succeeded) {
  if (!succeeded) throw Error("cannot use a temporary file: {}", g_strerror(errno));
}

template <class Consumer>
void replay(FILE* spool, Consumer consume) {
  require_spooled(fseek(spool, 0, SEEK_SET) == 0 && read_to_end(spool, consume));
}

}  // namespace

std::string read_file(const fs::path& path, size_t max_megabytes) {
  const auto check = [&](uintmax_t bytes) {
    if (bytes > max_megabytes << 20) {
      throw Error("{} is larger than the limit of {} MB", path.string(), max_megabytes);
    }
  };
  std::string content;
  std::error_code no_size;
  if (const uintmax_t bytes = fs::file_size(path, no_size); !no_size) {
    check(bytes);
    content.reserve(bytes);
  }
  read_in_chunks(path, [&](std::string_view chunk) {
    check(content.size() + chunk.size());
    content += chunk;
  });
  return content;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (fs::equivalent(a, b, missing)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a, missing), missing);
  return !resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(b, missing), missing);
}

bool is_stream(const fs::path& path) {
  std::error_code missing;
  const fs::path folder = path.parent_path();
  return fs::exists(path, missing) && (!fs::is_regular_file(path, missing) || folder == "/dev" ||
                                       folder == "/dev/fd" || folder == "/proc/self/fd");
}

std::string sha256_of_text(std::string_view text) {
  return take_string(g_compute_checksum_for_data(
      G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(text.data()), text.size()));
}

std::string sha256_of_file(const fs::path& path) {
  const Owned<GChecksum, g_checksum_free> sum(g_checksum_new(G_CHECKSUM_SHA256));
  read_in_chunks(path, [&](std::string_view chunk) {
    g_checksum_update(sum.get(), reinterpret_cast<const guchar*>(chunk.data()),
                      static_cast<gssize>(chunk.size()));
  });
  return g_checksum_get_string(sum.get());
}

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code missing;
  if (is_stream(path)) {
    stream_.reset(fopen(path.c_str(), "abe"));
  } else {
    // Renaming over a link would replace the link and leave its target stale.
    if (fs::exists(path, missing)) path_ = fs::canonical(path);
    draft_ = (path_.parent_path() / fmt::format(".XXXXXX{}", kDraftSuffix)).string();
    const int descriptor = g_mkstemp_full(draft_.data(), O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0) stream_.reset(fdopen(descriptor, "wb"));
  }
  if (!stream_) fail();
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (!write_all(stream_.get(), bytes)) fail();
}

void AtomicFile::commit() {
  if (fflush(stream_.get()) != 0 || ferror(stream_.get()) != 0) fail();
  if (!draft_.empty()) {
    if (fsync(fileno(stream_.get())) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) fail();
    draft_.clear();
  }
}

void AtomicFile::fail() const {
  throw Error("cannot write {}: {}", path_.string(), g_strerror(errno));
}

Spool::Spool() : stream_(tmpfile()) { require_spooled(stream_ != nullptr); }

void Spool::write(std::string_view bytes) { require_spooled(write_all(stream_.get(), bytes)); }

void Spool::flush() { require_spooled(fflush(stream_.get()) == 0); }

void Spool::copy_to(AtomicFile& file) {
  replay(stream_.get(), [&](std::string_view chunk) { file.write(chunk); });
}

std::string Spool::text() {
  std::string all;
  replay(stream_.get(), [&](std::string_view chunk) { all += chunk; });
  return all;
}

void make_folder(const fs::path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw Error("cannot make the folder {}: {}", path.string(), failure.message());
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace dsv
