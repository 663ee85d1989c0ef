#pragma once

#include <sys/types.h>

#include <functional>
#include <list>
#include <string>

namespace dsv {

// Runs work in child processes, so that a crash or a hang costs only that work.
//
// Children are forked and not executed, which spares each the loading of GStreamer's plugins.
// The caller must therefore have no other threads.
class ProcessPool {
 public:
  // Shows that the work is alive, and how far it has got, from 0 to 1. Any thread may call it.
  using Heartbeat = std::function<void(float)>;

  struct Job {
    std::function<void(const Heartbeat&)> work;      // In the child. It fails by throwing.
    std::function<void(const std::string&)> on_end;  // In the parent: why it failed, or empty.
    double weight = 1;
    // Of the jobs of one group, at most `copies` run at once, and others pass those that wait.
    std::string group;
    int copies = 0;  // 0 for no limit.
    double least_timeout_seconds = 0;
  };

  // A child with no heartbeat for `timeout_seconds` is killed.
  ProcessPool(int most_at_once, double timeout_seconds)
      : most_at_once_(most_at_once), timeout_seconds_(timeout_seconds) {}
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  ~ProcessPool();

  // May be called from on_end.
  void add(Job job);
  // Returns when all jobs have ended. Meanwhile it reports the share of their weight that is done.
  void run(const std::function<void(double)>& on_progress = {});

 private:
  struct Child {
    Job job;
    pid_t pid;
    int heartbeats;  // Pipes; -1 once closed.
    int errors;
    float progress = 0;
    double silent_seconds = 0;
    bool timed_out = false;
    std::string error_text;
  };

  bool may_start(const Job& job) const;
  double timeout_of(const Job& job) const;
  void spawn(Job job);
  void wait_for_news();
  void reap(Child& child);

  size_t most_at_once_;
  double timeout_seconds_;
  std::list<Job> waiting_;
  std::list<Child> running_;
  double total_weight_ = 0;
  double finished_weight_ = 0;
};

// What `work` returns in a child process. Throws if it fails, crashes or hangs there.
std::string in_child(const std::function<std::string()>& work, double timeout_seconds);

}  // namespace dsv
