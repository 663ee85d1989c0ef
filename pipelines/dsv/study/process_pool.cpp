#include "study/process_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <utility>
#include <vector>

#include "dsv/support/error.h"
#include "dsv/support/files.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

constexpr size_t kKeptErrorBytes = 2000;

void require_system(bool succeeded) {
  if (!succeeded) throw Error("cannot start a job: {}", g_strerror(errno));
}

[[noreturn]] void be_child(const ProcessPool::Job& job, pid_t parent, int heartbeats, int errors) {
  // A killed study must leave nothing behind that goes on writing.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  dup2(errors, STDERR_FILENO);
  try {
    job.work([&](float progress) {
      if (write(heartbeats, &progress, sizeof progress) < 0 && errno == EPIPE) _exit(EXIT_FAILURE);
    });
  } catch (const std::exception& error) {
    fputs(error.what(), stderr);
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

// Returns the bytes read, and closes the pipe at its end.
size_t read_pipe(int& pipe, void* to, size_t room) {
  const ssize_t count = read(pipe, to, room);
  if (count == 0 || (count < 0 && errno != EINTR)) close(std::exchange(pipe, -1));
  return std::max<ssize_t>(count, 0);
}

}  // namespace

ProcessPool::~ProcessPool() {
  for (const Child& child : running_) {
    kill(child.pid, SIGKILL);
    waitpid(child.pid, nullptr, 0);
  }
}

void ProcessPool::add(Job job) {
  total_weight_ += job.weight;
  waiting_.push_back(std::move(job));
}

void ProcessPool::run(const std::function<void(double)>& on_progress) {
  while (!waiting_.empty() || !running_.empty()) {
    for (auto job = waiting_.begin(); job != waiting_.end() && running_.size() < most_at_once_;) {
      if (!may_start(*job)) {
        ++job;
        continue;
      }
      spawn(std::move(*job));
      job = waiting_.erase(job);
    }
    wait_for_news();
    double under_way = 0;
    for (auto child = running_.begin(); child != running_.end();) {
      if (child->heartbeats >= 0 || child->errors >= 0) {
        under_way += child->progress * child->job.weight;
        ++child;
        continue;
      }
      Child ended = std::move(*child);
      child = running_.erase(child);
      reap(ended);
    }
    if (on_progress) on_progress((finished_weight_ + under_way) / total_weight_);
  }
}

bool ProcessPool::may_start(const Job& job) const {
  const auto alike = [&](const Child& child) { return child.job.group == job.group; };
  return job.copies == 0 || std::ranges::count_if(running_, alike) < job.copies;
}

double ProcessPool::timeout_of(const Job& job) const {
  return std::max(timeout_seconds_, job.least_timeout_seconds);
}

void ProcessPool::spawn(Job job) {
  std::array<int, 2> heartbeats{};
  std::array<int, 2> errors{};
  require_system(pipe2(heartbeats.data(), O_CLOEXEC) == 0 && pipe2(errors.data(), O_CLOEXEC) == 0);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  require_system(pid >= 0);
  if (pid == 0) be_child(job, parent, heartbeats[1], errors[1]);
  close(heartbeats[1]);
  close(errors[1]);
  running_.push_back({std::move(job), pid, heartbeats[0], errors[0]});
}

void ProcessPool::wait_for_news() {
  std::vector<pollfd> pipes;
  for (const Child& child : running_) {
    pipes.push_back({child.heartbeats, POLLIN, 0});
    pipes.push_back({child.errors, POLLIN, 0});
  }
  constexpr int kTickMilliseconds = 200;
  const auto start = std::chrono::steady_clock::now();
  poll(pipes.data(), pipes.size(), kTickMilliseconds);
  // Capped, so that a study that was suspended does not take its children for hung.
  const double waited = std::min(
      1.0, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  auto pipe = pipes.begin();
  for (Child& child : running_) {
    child.silent_seconds += waited;
    if ((pipe++)->revents != 0) {
      std::array<float, 1024> beats;
      if (const size_t count =
              read_pipe(child.heartbeats, beats.data(), sizeof beats) / sizeof(float)) {
        child.progress = std::max(child.progress, beats[count - 1]);
        child.silent_seconds = 0;
      }
    }
    if ((pipe++)->revents != 0) {
      std::array<char, kKeptErrorBytes> chunk;
      child.error_text.append(chunk.data(), read_pipe(child.errors, chunk.data(), chunk.size()));
      child.error_text.erase(
          0, child.error_text.size() - std::min(child.error_text.size(), kKeptErrorBytes));
    }
    if (child.silent_seconds > timeout_of(child.job) && !std::exchange(child.timed_out, true))
      kill(child.pid, SIGKILL);
  }
}

void ProcessPool::reap(Child& child) {
  int status = 0;
  waitpid(child.pid, &status, 0);
  finished_weight_ += child.job.weight;
  const std::string said = without_passwords(valid_utf8(trim(child.error_text)));
  std::string failure;
  if (WIFSIGNALED(status)) {
    failure = child.timed_out
                  ? fmt::format("hung: no frame for {} s (--timeout)", timeout_of(child.job))
                  : fmt::format("crashed: {}", g_strsignal(WTERMSIG(status)));
    if (!said.empty()) failure += ". " + said;
  } else if (WEXITSTATUS(status) != 0) {
    failure = said.empty() ? fmt::format("ended with status {}", WEXITSTATUS(status)) : said;
  }
  child.job.on_end(failure);
}

std::string in_child(const std::function<std::string()>& work, double timeout_seconds) {
  Spool answer;
  ProcessPool pool(1, timeout_seconds);
  pool.add({.work =
                [&](const ProcessPool::Heartbeat& /*heartbeat*/) {
                  answer.write(work());
                  answer.flush();
                },
            .on_end =
                [](const std::string& failure) {
                  if (!failure.empty()) throw Error("{}", failure);
                }});
  pool.run();
  return answer.text();
}

}  // namespace dsv
