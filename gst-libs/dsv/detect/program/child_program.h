#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace dsv::program {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  void reset(int number = -1);

 private:
  int number_;
};

// A program that answers each request on its stdin with a line on its stdout. It and all that it
// starts end with this object, or with this process however that ends.
class ChildProgram {
 public:
  // Adds `environment`, as NAME=value, to our own.
  ChildProgram(const std::vector<std::string>& words, const std::vector<std::string>& environment);
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  ~ChildProgram() { stop(); }

  // Gives the answer to `on_line` as soon as it comes. `on_waiting` is called with the seconds so
  // far, many times a second. Either may throw to give up. Throws if the program ends.
  void ask(std::string_view request, const std::function<void(std::string_view)>& on_line,
           const std::function<void(double)>& on_waiting);

  // Closes its stdin, and gives it a moment to end by itself.
  void finish();
  // The end of what it has written to stderr.
  std::string last_errors();

 private:
  struct Pipe {
    Pipe();
    Descriptor out;
    Descriptor in;
  };

  bool has_ended();
  void read_errors();
  void stop();

  Pipe lifeline_;
  Pipe requests_;  // We keep both ends, so that writing never raises SIGPIPE.
  Pipe answers_;
  Pipe errors_;
  pid_t keeper_ = 0;
  pid_t program_ = 0;
  std::optional<int> status_;
  std::string answer_text_;
  std::string error_text_;
};

}  // namespace dsv::program
