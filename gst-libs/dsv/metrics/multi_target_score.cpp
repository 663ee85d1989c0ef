#include "dsv/metrics/multi_target_score.h"

#include <nlohmann/json.hpp>

#include "dsv/metrics/clear.h"
#include "dsv/metrics/identity.h"

namespace dsv {

Distractors distractors_of(const Truth& truth) {
  fs::path folder = fs::absolute(truth.path()).lexically_normal().parent_path();
  if (lower_case(folder.filename().string()) == "gt") folder = folder.parent_path();
  const std::string name =
      lower_case(truth.info().name.empty() ? folder.filename().string() : truth.info().name);
  return name.starts_with("mot20") ? Distractors::kMot20 : Distractors::kMot17;
}

bool have_ids(const Boxes& boxes) {
  return std::ranges::all_of(boxes, [](const Box& box) { return box.ignore || box.id >= 0; });
}

Json MultiTargetScore::summary() const { return summary(hota()); }

Json MultiTargetScore::summary(const Hota& hota) const {
  const Clear clear(sequence_);
  const int64_t people = clear.hits + clear.misses;
  Json result{{"people", people}};
  if (people == 0) return result;

  std::vector<int> numbers;
  for (const auto& [number, frame] : sequence_.frames()) numbers.push_back(number);
  const BlockBootstrap bootstrap(numbers.size(), numbers.back() - numbers.front() + 1);
  add_accuracy(result, "hota", hota.accuracy(),
               bootstrap.interval(hota.accuracy(), hota.resampled_accuracies(bootstrap, numbers)));

  const auto identified = static_cast<double>(identity_hits(sequence_));
  const auto boxes = static_cast<double>(clear.hits + clear.false_positives);
  result.update(Json{{"hota", hota.accuracy()},
                     {"deta", Hota::mean(hota.detection())},
                     {"assa", Hota::mean(hota.association())},
                     {"loca", Hota::mean(hota.localisation())},
                     {"mota", clear.mota()},
                     {"motp", clear.motp()},
                     {"idf1", 2 * identified / (static_cast<double>(people) + boxes)},
                     {"idp", identified / std::max(1.0, boxes)},
                     {"idr", identified / static_cast<double>(people)},
                     {"false_positives", clear.false_positives},
                     {"misses", clear.misses},
                     {"switches", clear.switches},
                     {"fragmentations", clear.fragmentations},
                     {"targets", sequence_.person_lengths().size()},
                     {"mostly_tracked", clear.mostly_tracked},
                     {"mostly_lost", clear.mostly_lost}});
  return result;
}

std::optional<std::string> MultiTargetScore::mismatch_warning(const Json& summary) {
  if (!summary.contains("misses")) return std::nullopt;
  const int64_t people = summary["people"];
  const int64_t hits = people - summary["misses"].get<int64_t>();
  const int64_t boxes = hits + summary["false_positives"].get<int64_t>();
  return few_matches_warning(hits, std::min(people, boxes), "tracked boxes");
}

}  // namespace dsv
