#pragma once

#include <array>
#include <functional>
#include <vector>

#include "dsv/support/files.h"

namespace dsv::training {

// Memory grows with the people: LIBLINEAR takes about 0.4 MB for each.
inline constexpr size_t kMaxPeople = 10'000;

struct Job {
  std::vector<fs::path> people;
  double person_share = 1;  // Of the height of each picture of a person.
  std::vector<fs::path> backgrounds;
  int rounds = 3;      // Of mining, for each main SVM.
  double cost = 0.03;  // All descriptors are scaled to about one length, so one C serves.
  int threads = 1;     // The model does not depend on it.
  // Is given a line of text for each step, and now and then during a long one.
  std::function<void(const std::string&)> report = [](const std::string& /*line*/) {};
};

// Each gives the bytes of a model file.
std::string train_hoglbp(const Job& job);
std::string train_c4(const Job& job);

struct Trainer {
  std::string_view name;
  std::string (*train)(const Job&);
};
inline constexpr std::array kTrainers{Trainer{"hoglbp", train_hoglbp}, Trainer{"c4", train_c4}};

}  // namespace dsv::training
