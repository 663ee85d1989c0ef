#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "dsv/metrics/miss_rate.h"
#include "dsv/metrics/people_statistics.h"

namespace dsv {

using Json = nlohmann::ordered_json;

// Collects a detector's frames, in any order, and scores them. The element and the command both
// score through this class.
class DetectionScore {
 public:
  explicit DetectionScore(const MatchRules& rules = {}) : rules_(rules) {}

  // A frame counts once: false if it was there already.
  bool add(int number, Boxes truth, Boxes detections);

  int frames() const { return static_cast<int>(frames_.size()); }
  const PeopleStatistics& people() const { return people_; }
  MissRateCurve curve() const { return MissRateCurve(judged()); }

  // Whether hits and false positives all have one score, so that their order is arbitrary.
  bool unranked() const;

  // Says so if there are many detections and people, and next to none match.
  std::optional<std::string> mismatch_warning() const;

  // The keys of a result that apply. Without a threshold, the one with 0.1 FPPI is taken.
  Json summary(std::optional<float> threshold) const;

 private:
  std::vector<JudgedFrame> judged() const;

  MatchRules rules_;
  std::map<int, JudgedFrame> frames_;
  PeopleStatistics people_;
};

// The keys that lead each kind of result.
void add_accuracy(Json& result, std::string_view metric, double accuracy,
                  const std::optional<Interval>& interval);

// Says so if of many boxes, which could each have matched, next to none did.
std::optional<std::string> few_matches_warning(int64_t hits, int64_t boxes, std::string_view what);

// Adds the warnings, if any, to a flat result as one text.
void add_warnings(Json& result, const std::vector<std::string>& warnings);

}  // namespace dsv
