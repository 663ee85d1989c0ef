#pragma once

#include "study/study.h"

// Each returns the exit status, or throws with a message for the user.
namespace dsv {

int run_command(const StudyRequest& request, bool print_lines);
int report_command(const std::vector<std::string>& folders);

struct ScoreRequest {
  std::string truth;
  std::string detections;  // One of these three.
  std::string tracks;
  std::string trajectory;
  int detections_offset = 0;
  ScoringOptions scoring;
  bool json = false;
};
int score_command(const ScoreRequest& request);

struct FetchRequest {
  std::vector<std::string> names;
  bool all = false;
  std::string mirror;
};
int fetch_command(const FetchRequest& request);

// With a recipe's name, prints that recipe.
int list_command(const std::string& recipe);

}  // namespace dsv
