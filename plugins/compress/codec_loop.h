#pragma once

#include <deque>
#include <map>
#include <string>

#include "compress/coding_format.h"

namespace dsv {

struct CodingSettings {
  static constexpr int kUnset = -1;

  std::string codec = "h264";
  int qp = kUnset;
  int bitrate = 0;
  int keyint = 0;
  int bframes = kUnset;

  bool operator==(const CodingSettings&) const = default;
  bool neutral() const { return qp == kUnset && bitrate == 0; }
  // Throws if they contradict each other.
  void check() const;
};

// A stock encoder and its decoder, run on the caller's thread. Frames come back in order, some
// calls later, with the timestamps, flags and metas that they went in with.
class CodecLoop {
 public:
  struct Result {
    BufferRef frame;
    size_t coded_bytes;
  };

  CodecLoop(const CodingSettings& settings, const GstVideoInfo& stream);
  CodecLoop(const CodecLoop&) = delete;
  CodecLoop& operator=(const CodecLoop&) = delete;
  ~CodecLoop();

  std::vector<Result> push(GstBuffer* frame);
  // Gives all frames still inside. The loop takes no more after this.
  std::vector<Result> drain();

  const CodingSettings& settings() const { return settings_; }
  GstClockTime latency() const;

 private:
  void attach_pads();
  GstClockTime time_of(uint64_t frames) const;
  std::vector<Result> collect_results();
  [[noreturn]] void fail() const;

  CodingSettings settings_;
  CodingFormat format_;
  ObjectRef<GstBus> bus_;
  ObjectRef<GstElement> codecs_;
  ObjectRef<GstPad> feed_;
  ObjectRef<GstPad> outlet_;
  uint64_t frames_in_ = 0;
  size_t most_pending_ = 0;
  std::deque<BufferRef> pending_;               // All of each frame but its pixels.
  std::map<GstClockTime, size_t> coded_bytes_;  // By the codecs' timestamp.
  std::vector<BufferRef> decoded_;
};

}  // namespace dsv
