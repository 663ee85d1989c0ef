#pragma once

#include <functional>
#include <list>

#include "study/launch.h"

namespace dsv {

// With no queues, all branches run on one thread, so no sink may wait for the others.
inline Launch named_sink(const std::string& name) {
  return Launch().then("fakesink").set("name", name).set("async", false);
}

// A pipeline that runs on one core, in a job's process.
class RunningLine {
 public:
  using Watcher = std::function<void(GstBuffer*)>;

  explicit RunningLine(const Launch& line);
  RunningLine(const RunningLine&) = delete;
  RunningLine& operator=(const RunningLine&) = delete;
  ~RunningLine() { stop(); }

  ObjectRef<GstElement> element(const std::string& name) const;
  ObjectRef<GstPad> input_of(const std::string& name) const;

  // Each sees the buffers that enter an element: a named one, or the decoder that decodebin picks.
  void watch(const std::string& name, Watcher watcher);
  void watch_decoder(Watcher watcher) { decoder_watcher_ = std::move(watcher); }

  struct Warning {
    std::string element;

    std::string text;
  };
  // Throws the first error, from an element or an inspection.
  std::vector<Warning> play_to_end() const;
  void stop() const { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  StructurePtr stats(const std::string& score) const;
  SampleRef last_sample(const std::string& sink) const;
  std::vector<std::string> plugins() const;

 private:
  static void on_added(GstBin* pipeline, GstBin* parent, GstElement* added, RunningLine* self);

  ObjectRef<GstElement> pipeline_;
  std::list<Watcher> watchers_;
  Watcher decoder_watcher_;
};

}  // namespace dsv
