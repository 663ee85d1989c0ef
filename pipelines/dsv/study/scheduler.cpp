#include "study/scheduler.h"

#include <ranges>
#include <set>

#include "study/job.h"

namespace dsv {
namespace {

class Scheduler {
 public:
  Scheduler(const Plan& plan, const StudyRequest& request, const Store& store)
      : plan_(plan),
        force_(request.force),
        store_(store),
        pool_(request.jobs, request.timeout_seconds) {}

  Failures run(const std::function<void(const Progress&)>& on_progress) {
    std::vector<Work> all;
    for (const Sequence& sequence : plan_.sequences) {
      // Detectors come first among the methods.
      const std::vector<Condition> detected =
          plan_.conditions(sequence, plan_.methods.front().task);
      const std::vector<Condition> tracked = plan_.conditions(sequence, plan_.methods.back().task);
      for (size_t i = 0; i < detected.size(); ++i) plan_work(detected[i], tracked[i], all);
    }
    progress_.ended = progress_.reused;
    on_progress(progress_);
    // First those that must take turns, then the longest, so that no core is left alone at the end.
    std::ranges::stable_sort(all, std::greater(), [](const Work& work) {
      return std::pair(work.cells.size() == 1 && work.cells[0].method->copies > 0, weight(work));
    });
    for (const Work& work : all) submit(work);
    pool_.run([&](double share) {
      progress_.share_of_work = share;
      on_progress(progress_);
    });
    return failures_;
  }

 private:
  // In units of one detection on one frame; only the time left depends on how true these are.
  static double weight(const Work& work) {
    const FrameSelection frames = work.condition.decoded();
    const double per_frame = work.condition.encodes() ? 0.5 : 0.02;
    return static_cast<double>(work.condition.frames->examined.size() * work.cells.size()) +
           per_frame * (frames.last - frames.first + 1);
  }

  bool stored(const std::string& key) const {
    return !force_ && store_.get(key, Store::kBoxes).has_value();
  }

  // Two conditions or two methods can be the same work; it is done once.
  bool take_on(const std::string& key) {
    if (!planned_.insert(key).second) return false;
    ++progress_.cells;
    const bool reused = stored(key);
    progress_.reused += reused ? 1 : 0;
    return !reused;
  }

  // For one level, as detectors get it and as trackers do.
  void plan_work(const Condition& detected, const Condition& tracked, std::vector<Work>& all) {
    std::vector<Work> jobs{{detected}};
    if (tracked.frames->selection != detected.frames->selection) jobs.push_back({tracked});
    const size_t tracking_job = jobs.size() - 1;
    // Trackers first, so that they can take their detectors' cells along.
    for (const Task task : kTasks | std::views::reverse) {
      const size_t job = task == Task::kDetection ? 0 : tracking_job;
      for (const Method& method : plan_.methods) {
        if (method.task != task) continue;
        WorkCell cell{&method, plan_.cell_key(jobs[job].condition, method)};
        if (!take_on(cell.key)) continue;
        if (task == Task::kManyTargets && method.can_skip_frames) {
          const Method& detector =
              *std::ranges::find(plan_.methods, method.detector_name, &Method::name);
          if (const std::string key = plan_.cell_key(detected, detector); take_on(key))
            cell.along = std::make_shared<Work>(Work{detected, {{&detector, key}}});
        }
        if (method.needs_own_job()) {
          jobs.push_back({jobs[job].condition, {cell}});
        } else {
          jobs[job].cells.push_back(cell);
        }
      }
    }
    add_jobs(jobs, all);
  }

  // Any job of a condition measures it, so one with no cells runs only if no other does.
  void add_jobs(const std::vector<Work>& jobs, std::vector<Work>& all) {
    for (const Work& work : jobs | std::views::reverse) {
      const std::string measures = plan_.measures_key(work.condition);
      const bool unmeasured =
          planned_.insert(measures).second && !store_.get(measures, Store::kPicture);
      if (unmeasured || !work.cells.empty()) all.push_back(work);
    }
  }

  void submit(const Work& work) {
    ProcessPool::Job job{.work =
                             [=, this](const ProcessPool::Heartbeat& heartbeat) {
                               run_work(plan_, work, store_, heartbeat);
                             },
                         .on_end = [=, this](const std::string& failure) { settle(work, failure); },
                         .weight = weight(work)};
    if (work.cells.size() == 1) {
      // A program's own timeout comes first, since that error has its stderr.
      constexpr double kGraceSeconds = 10;
      const Method& method = *work.cells[0].method;
      job.group = method.detector_name.empty() ? method.name : method.detector_name;
      job.copies = method.copies;
      if (method.patience_seconds > 0)
        job.least_timeout_seconds = method.patience_seconds + kGraceSeconds;
    }
    pool_.add(std::move(job));
  }

  // One method can take the others down with it, so after a failure each gets a job of its own.
  void settle(const Work& work, const std::string& failure) {
    if (!failure.empty() && work.cells.empty())
      failures_[plan_.measures_key(work.condition)] = failure;
    for (const WorkCell& cell : work.cells) {
      const bool done = failure.empty() || stored(cell.key);
      if (!done && work.cells.size() > 1) {
        submit({work.condition, {cell}});
        continue;
      }
      if (!done) failures_[cell.key] = failure;
      ++progress_.ended;
      if (cell.along && done) ++progress_.ended;
      if (cell.along && !done) submit(*cell.along);
    }
  }

  const Plan& plan_;
  bool force_;
  const Store& store_;
  ProcessPool pool_;
  std::set<std::string> planned_;
  Progress progress_;
  Failures failures_;
};

}  // namespace

Failures compute_cells(const Plan& plan, const StudyRequest& request, const Store& store,
                       const std::function<void(const Progress&)>& on_progress) {
  return Scheduler(plan, request, store).run(on_progress);
}

}  // namespace dsv
