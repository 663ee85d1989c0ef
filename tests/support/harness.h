#pragma once

#include <gst/check/gstharness.h>

#include <optional>

#include "dsv/detect/model_files.h"
#include "support/pictures.h"

namespace dsv::test {

// A launch fragment in a GstHarness, with a bus of its own.
class Harness {
 public:
  Harness(const std::string& fragment, const std::string& caps);
  ~Harness();

  GstHarness* gst() const { return harness_.get(); }
  ObjectRef<GstElement> element(const char* factory) const;

  GstFlowReturn push(BufferRef buffer) const { return gst_harness_push(gst(), buffer.release()); }
  // Null if nothing is waiting.
  BufferRef pull() const { return BufferRef(gst_harness_try_pull(gst())); }
  void end_stream() const { gst_harness_push_event(gst(), gst_event_new_eos()); }

  // Pushes one frame and gives back its pixels.
  Picture process(const Picture& picture, int frame_number = 1) const;
  Picture picture_of(GstBuffer* output) const;

  // The next such message's text or score; empty if there is none.
  std::string error() const;
  StructurePtr score() const;

 private:
  ObjectRef<GstBus> bus_;
  Owned<GstHarness, gst_harness_teardown> harness_;
};

// A folder that is removed at the end.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  fs::path operator/(const std::string& name) const { return folder_ / name; }
  // Makes any folders on the way.
  fs::path write(const std::string& name, std::string_view content) const;

 private:
  fs::path folder_;
};

// For a test of a detector's published model.
#define SKIP_WITHOUT_MODEL(name)                        \
  if (!fs::exists(published_path(find_detector(name)))) \
  GTEST_SKIP() << "the model of " << (name) << " is not in ../shared/models"

// What `action` throws; empty if nothing.
std::string failure_of(const std::function<void()>& action);

}  // namespace dsv::test
