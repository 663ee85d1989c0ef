#include "dsv/detect/program/child_program.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <utility>

#include "dsv/support/error.h"
#include "dsv/support/owned.h"
#include "dsv/support/text.h"

namespace dsv::program {
namespace {

constexpr int kTickMilliseconds = 20;
constexpr double kSecondsToEnd = 2;
constexpr size_t kMaxAnswerMegabytes = 16;
constexpr size_t kKeptErrorBytes = 1200;
constexpr int kPipeBytes = 1 << 20;

// It leads the program's process group, and is told its pid. Its stdin closes when we end, even
// by SIGKILL.
const std::vector<std::string> kKeeper{
    "/bin/sh", "-c", "read -r pid; read -r end; kill -s KILL -- ${pid:+-$pid $pid} 0"};

class Stopwatch {
 public:
  // A step is capped, so that time spent suspended does not count.
  double seconds() {
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> step = now - std::exchange(latest_, now);
    return total_ += std::min(step.count(), 1.0);
  }

 private:
  std::chrono::steady_clock::time_point latest_ = std::chrono::steady_clock::now();
  double total_ = 0;
};

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

// `streams` become stdin, stdout and stderr. Group 0 is a new one.
pid_t spawn(const std::vector<std::string>& words, char** environment,
            const std::array<int, 3>& streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setpgroup(&attributes, group);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, words[0].c_str(), &actions, &attributes,
                                   pointers_to(words).data(), environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot be started: {}", g_strerror(failure));
  return pid;
}

// Returns whether there was any. Closes the pipe at its end.
bool read_some(Descriptor& pipe, std::string& text) {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(pipe.get(), chunk.data(), chunk.size());
  if (count == 0) pipe.reset();
  if (count > 0) text.append(chunk.data(), count);
  return count > 0;
}

std::string ending(int status) {
  return WIFSIGNALED(status) ? fmt::format("crashed: {}", g_strsignal(WTERMSIG(status)))
                             : fmt::format("ended with status {}", WEXITSTATUS(status));
}

}  // namespace

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

ChildProgram::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot be started: {}", g_strerror(errno));
  out.reset(ends[0]);
  in.reset(ends[1]);
}

ChildProgram::ChildProgram(const std::vector<std::string>& words,
                           const std::vector<std::string>& environment) {
  std::vector<std::string> variables = environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  for (const Descriptor* ours : {&requests_.in, &answers_.out, &errors_.out})
    fcntl(ours->get(), F_SETFL, O_NONBLOCK);
  fcntl(requests_.in.get(), F_SETPIPE_SZ, kPipeBytes);

  const int lifeline = lifeline_.out.get();
  keeper_ = spawn(kKeeper, environ, {lifeline, lifeline, lifeline}, 0);
  try {
    program_ = spawn(words, pointers_to(variables).data(),
                     {requests_.out.get(), answers_.in.get(), errors_.in.get()}, keeper_);
    dprintf(lifeline_.in.get(), "%d\n", program_);
  } catch (const Error&) {
    stop();
    throw;
  }
  answers_.in.reset();
  errors_.in.reset();
}

void ChildProgram::ask(std::string_view request,
                       const std::function<void(std::string_view)>& on_line,
                       const std::function<void(double)>& on_waiting) {
  Stopwatch waited;
  for (bool answered = false; !answered || !request.empty();) {
    on_waiting(waited.seconds());
    // Asked first, so that all it wrote before its end is still read.
    const bool ended = has_ended();
    std::array<pollfd, 3> pipes{{{request.empty() ? -1 : requests_.in.get(), POLLOUT, 0},
                                 {answers_.out.get(), POLLIN, 0},
                                 {errors_.out.get(), POLLIN, 0}}};
    poll(pipes.data(), pipes.size(), kTickMilliseconds);
    if (pipes[0].revents != 0) {
      const ssize_t count = write(requests_.in.get(), request.data(), request.size());
      request.remove_prefix(std::max<ssize_t>(count, 0));
    }
    read_errors();
    if (!read_some(answers_.out, answer_text_) && ended) throw Error("{}", ending(*status_));
    for (size_t end = answer_text_.find('\n'); end != std::string::npos;
         end = answer_text_.find('\n')) {
      on_line(std::string_view(answer_text_).substr(0, end));
      if (std::exchange(answered, true)) throw Error("answered twice");
      answer_text_.erase(0, end + 1);
    }
    if (answer_text_.size() > kMaxAnswerMegabytes << 20)
      throw Error("printed a line longer than the limit of {} MB", kMaxAnswerMegabytes);
  }
}

void ChildProgram::finish() {
  requests_.in.reset();
  for (Stopwatch waited; !has_ended() && waited.seconds() < kSecondsToEnd;) {
    pollfd pipe{errors_.out.get(), POLLIN, 0};
    poll(&pipe, 1, 1);
    read_errors();
  }
}

std::string ChildProgram::last_errors() {
  read_errors();
  std::string text = valid_utf8(trim(error_text_));
  std::ranges::replace_if(
      text, [](char c) { return c != '\n' && g_ascii_iscntrl(c); }, ' ');
  return text;
}

bool ChildProgram::has_ended() {
  if (int status = 0; !status_ && waitpid(program_, &status, WNOHANG) != 0) status_ = status;
  return status_.has_value();
}

void ChildProgram::read_errors() {
  read_some(errors_.out, error_text_);
  error_text_.erase(0, error_text_.size() - std::min(error_text_.size(), kKeptErrorBytes));
}

void ChildProgram::stop() {
  kill(-keeper_, SIGKILL);
  waitpid(keeper_, nullptr, 0);
  if (program_ == 0 || has_ended()) return;
  // It may have made a group of its own, as `timeout` and `setsid` do.
  kill(-program_, SIGKILL);
  kill(program_, SIGKILL);
  waitpid(program_, nullptr, 0);
}

}  // namespace dsv::program
