#include "report/answer.h"

#include <fmt/format.h>

namespace dsv {
namespace {

using Cells = std::vector<const Json*>;

std::string harshest_held(const Cells& cells, size_t levels_held) {
  return levels_held == 0 ? "the clean video" : text(*cells.at(levels_held - 1), "label");
}

std::string detail_for(const Json& critical, const Cells& cells, Task task) {
  std::vector<std::string> sentences;
  const size_t safe = critical.at("safe").at("levels_held");
  const size_t by_accuracy = critical.at("levels_held");
  if (safe < cells.size() && !std::isnan(number(*cells[safe], "accuracy"))) {
    const Json& cell = *cells[safe];
    sentences.push_back(
        fmt::format("At {}: accuracy {}{}.", text(cell, "label"), figure(number(cell, "accuracy")),
                    task == Task::kDetection ? ", recall " + figure(number(cell, "recall")) : ""));
  }
  if (by_accuracy > safe)
    sentences.push_back(
        fmt::format("Accuracy alone holds to {}.", harshest_held(cells, by_accuracy)));
  if (const Json& range = critical.at("levels_held_interval");
      !range.is_null() && range.at(0) != range.at(1)) {
    sentences.push_back(fmt::format(
        "Other {} could put the limit for accuracy anywhere from {} to {}.", units_of(task),
        harshest_held(cells, range.at(0)), harshest_held(cells, range.at(1))));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string limit_text(const Json& safe, const Cells& cells, const Json& axis) {
  const size_t held = safe.at("levels_held");
  const std::string kind = text(axis, "distortion");
  if (safe.at("status") == "unknown") {
    const std::string cause =
        fmt::format("{} has no result", text(*cells.at(std::min(held, cells.size() - 1)), "label"));
    if (held == 0) return fmt::format("{}: unknown, since {}", kind, cause);
    return fmt::format("{} at least; {}", distortion_of(axis).phrase(*cells.at(held - 1)), cause);
  }
  if (held == 0)
    return fmt::format("not with {} at {}, the mildest level tried", kind,
                       text(*cells.front(), "label"));
  return distortion_of(axis).phrase(*cells.at(held - 1)) +
         (safe.at("status") == "not reached"
              ? ", the harshest level tried (critical point not reached)"
              : "");
}

// One dip ends a chain, and on few frames a dip is often chance.
std::string recovery_text(const Json& result, const Json& safe, const Cells& cells, double keep) {
  for (size_t level = cells.size();
       safe.at("status") == "reached" && level > safe.at("levels_held"); --level) {
    const Json& cell = *cells[level - 1];
    const auto holds = [&](const char* key) {
      return number(cell, key) >= keep * number(result, key);
    };
    const bool detects = task_of(result) == Task::kDetection;
    if (holds("accuracy") && (!detects || holds("recall")))
      return fmt::format("; {} again at {}, so the dip may be chance",
                         detects ? "both hold" : "it holds", text(cell, "label"));
  }
  return {};
}

}  // namespace

Answer answer_for(const Json& results, const Json& result) {
  const std::string method = text(result, "method");
  const double accuracy = number(result, "accuracy");
  if (std::isnan(accuracy)) return {fmt::format("{} has no result on the clean video.", method)};
  const Task task = task_of(result);
  const Json& range = result.at("accuracy_interval");
  Answer answer{fmt::format(
      "{} has an accuracy of {} on the clean video ({}).", method, figure(accuracy),
      range.is_null() ? fmt::format("too few {} for an interval", units_of(task))
                      : fmt::format("95% interval {} to {}", figure(number(range.at(0))),
                                    figure(number(range.at(1)))))};
  if (result.at("stability_meaningful") != true) {
    answer.headline += " That is too low to say how robust it is.";
    return answer;
  }
  if (result.contains("baseline") && accuracy <= number(result["baseline"], "accuracy")) {
    answer.headline += fmt::format(" That is no better than {}, so there is no safe limit to give.",
                                   kBaselineName);
    return answer;
  }
  if (task == Task::kDetection && !(number(result, "recall") > 0)) {
    answer.headline += " It finds nobody at the threshold, so there is no safe limit to give.";
    return answer;
  }
  const double keep = number(results.at("settings"), "keep");
  answer.headline += fmt::format(" It keeps {:g}% of its accuracy{}:", 100 * keep,
                                 task == Task::kDetection ? " and its recall" : "");
  for (const Json& axis : results.at("axes")) {
    const auto chains = chains_on(result, axis);
    for (size_t chain = 0; chain < chains.size(); ++chain) {
      const Json& critical = result.at("critical").at(text(axis, "name")).at(chain);
      const Json& safe = critical.at("safe");
      answer.limits.push_back(
          {limit_text(safe, chains[chain], axis) + recovery_text(result, safe, chains[chain], keep),
           detail_for(critical, chains[chain], task)});
    }
  }
  return answer;
}

std::string describe_sequence(const Json& sequence) {
  const Json& labelled_by = sequence.at("labels").at("labelled_by");
  return fmt::format("scored on {} of frames {} to {}, at {}x{}{}", number(sequence, "frames"),
                     number(sequence, "first_frame"), number(sequence, "last_frame"),
                     number(sequence, "width"), number(sequence, "height"),
                     labelled_by.is_string() ? "; labels: " + labelled_by.get<std::string>() : "");
}

std::vector<std::string> comparison_sentences(const Json& results, const Json& sequence) {
  // Nine methods make 36 pairs, which are for the table.
  constexpr size_t kMostPairsInWords = 3;
  const auto pairs = records_for(results.at("comparisons"), sequence);
  if (pairs.empty()) return {};
  const std::string best =
      text(*std::ranges::max(
               results_for(results, sequence), {},
               [](const Json* result) { return std::fmax(number(*result, "accuracy"), -1); }),
           "method");
  std::vector<std::string> sentences;
  for (const Json* pair : pairs) {
    const std::vector<std::string> methods = pair->at("methods");
    if (pairs.size() > kMostPairsInWords && std::ranges::count(methods, best) == 0) continue;
    std::array<std::vector<std::string>, 5> groups;
    const auto sort_in = [&](const std::string& name, const Json& paired) {
      const double difference = number(paired, "difference");
      if (paired.at("within_noise") == false) {
        groups[difference > 0 ? 0 : 1].push_back(
            fmt::format("{} (by {})", name, figure(std::abs(difference))));
      } else if (paired.at("within_noise").is_null() && !std::isnan(difference)) {
        groups[4].push_back(fmt::format("{:+.2f} in {}", difference, name));
      } else {
        groups[paired.at("within_noise") == true ? 2 : 3].push_back(name);
      }
    };
    sort_in("accuracy", pair->at("accuracy"));
    for (const auto& [axis, paired] : pair->at("stability").items()) sort_in("S." + axis, paired);

    const std::array<std::string, 5> openings{"better in", "worse in", "within noise in",
                                              "not comparable in",
                                              "apart, with no interval to tell it from noise, by"};
    std::vector<std::string> clauses;
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!groups[i].empty())
        clauses.push_back(fmt::format("{} {}", openings[i], fmt::join(groups[i], ", ")));
    }
    sentences.push_back(fmt::format("Against {}, {} is {}.", methods.at(1), methods.at(0),
                                    fmt::join(clauses, "; ")));
  }
  return sentences;
}

std::vector<std::string> failed_cells(const Json& results, const Json& sequence) {
  std::vector<std::string> failed;
  for (const Json* result : results_for(results, sequence)) {
    for_each_cell(*result, [&](const std::string& axis, const Json& cell) {
      if (cell.at("status") == "ok") return;
      failed.push_back(fmt::format("{} at {}: {}", text(*result, "method"),
                                   cell.value("label", axis), text(cell, "error")));
    });
  }
  return failed;
}

}  // namespace dsv
