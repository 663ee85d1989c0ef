#include "study/robustness.h"

#include "dsv/metrics/stability.h"
#include "dsv/support/parallel.h"

namespace dsv {
namespace {

constexpr double kLeastMeaningfulAccuracy = 0.1;

const char* status_name(CriticalPoint::Status status) {
  if (status == CriticalPoint::Status::kUnknown) return "unknown";
  return status == CriticalPoint::Status::kReached ? "reached" : "not reached";
}

Json to_json(const std::optional<Interval>& range) {
  return range ? Json{range->low, range->high} : Json();
}

void annotate(Json& cell, const Condition& condition, const Json& sequence) {
  const Axis& axis = *condition.axis;
  for (const Step& step : axis.parts.empty() ? std::vector<Step>() : condition.steps) {
    Json part{{"distortion", step.distortion->name}, {"level", step.level}};
    if (step.distortion->input == Distortion::Input::kAllFrames)
      part["kbps"] = cell.value("kbps", Json());
    step.distortion->annotate(part, sequence, step.options);
    cell["parts"].push_back(part);
  }
  axis.distortion->annotate(cell, sequence, axis.options);
  cell["label"] = axis.distortion->label(cell);
}

}  // namespace

Robustness::Robustness(const CellContext& context, const Sequence& sequence,
                       const Json& sequence_record, const Method& method, int threads)
    : recipe_(context.plan.recipe),
      sequence_(sequence),
      method_(method),
      conditions_(context.plan.conditions(sequence, method.task)),
      cells_(conditions_.size()),
      bootstrap_(conditions_.front().frames->bootstrap()) {
  cells_[0] = score_cell(context, conditions_[0], method, nullptr);
  if (method.task == Task::kSingleTarget)
    bootstrap_ = BlockBootstrap::of_units(std::max<size_t>(cells_[0].units.size(), 1));
  parallel_for(cells_.size() - 1, threads, [&](size_t i) {
    cells_[i + 1] = score_cell(context, conditions_[i + 1], method, cells_.data());
    annotate(cells_[i + 1].record, conditions_[i + 1], sequence_record);
  });

  accuracy_ = estimate([&](const CellValue& value) { return value(cells_[0]); });
  for (const Axis& axis : recipe_.axes) {
    stabilities_.push_back(estimate([&](const CellValue& value) {
      std::vector<Chain> chains;
      for (size_t chain = 0; chain < axis.chains.size(); ++chain)
        chains.push_back(chain_values(axis, chain, value));
      return stability(value(cells_[0]), chains, recipe_.omega);
    }));
  }
}

std::vector<size_t> Robustness::cells_of(const Axis& axis, size_t chain) const {
  std::vector<size_t> indices;
  for (size_t i = 0; i < conditions_.size(); ++i) {
    if (conditions_[i].axis == &axis && conditions_[i].chain == chain) indices.push_back(i);
  }
  return indices;
}

std::vector<double> Robustness::chain_values(const Axis& axis, size_t chain,
                                             const CellValue& value) const {
  std::vector<double> values;
  for (const size_t index : cells_of(axis, chain)) values.push_back(value(cells_[index]));
  return values;
}

Robustness::Estimate Robustness::estimate(const Figure& figure) const {
  Estimate result{figure(&CellScore::accuracy)};
  if (std::isnan(result.value)) return result;
  for (size_t draw = 0; draw < cells_[0].resampled.size(); ++draw) {
    result.resampled.push_back(figure([&](const CellScore& cell) {
      return cell.resampled.empty() ? NAN : cell.resampled[draw];
    }));
  }
  return result;
}

Json Robustness::interval(const Estimate& figure) const {
  return to_json(bootstrap_.interval(figure.value, figure.resampled));
}

Json Robustness::critical_record(const Axis& axis, size_t chain) const {
  const auto point_for = [&](const CellValue& value) {
    return critical_point(value(cells_[0]), chain_values(axis, chain, value), recipe_.keep);
  };
  const auto describe = [&](const CriticalPoint& point) {
    const bool placed = point.status == CriticalPoint::Status::kReached && point.levels_held > 0;
    return Json{
        {"status", status_name(point.status)},
        {"level",
         placed ? Json(conditions_[cells_of(axis, chain)[point.levels_held - 1]].level) : Json()},
        {"levels_held", point.levels_held}};
  };
  const CriticalPoint by_accuracy = point_for(&CellScore::accuracy);

  Json record = describe(by_accuracy);
  const Estimate levels_held = estimate([&](const CellValue& value) {
    const CriticalPoint point = point_for(value);
    return point.status == CriticalPoint::Status::kUnknown ? NAN
                                                           : static_cast<double>(point.levels_held);
  });
  record["levels_held_interval"] = to_json(BlockBootstrap::spread(levels_held.resampled));
  CriticalPoint safe = by_accuracy;
  if (method_.task == Task::kDetection) {
    const CriticalPoint by_recall =
        point_for([](const CellScore& cell) { return number(cell.record, "recall"); });
    record["recall"] = describe(by_recall);
    safe = milder(by_accuracy, by_recall);
  }
  record["safe"] = describe(safe);
  return record;
}

Json Robustness::record() const {
  const CellScore& reference = cells_[0];
  const bool complete = std::ranges::all_of(
      cells_, [](const CellScore& cell) { return cell.record.at("status") == "ok"; });
  Json result{{"sequence", sequence_.source.name()},  {"method", method_.name},
              {"spec", valid_utf8(method_.spec)},     {"complete", complete},
              {"accuracy", or_null(accuracy_.value)}, {"accuracy_interval", interval(accuracy_)}};
  result.update(method_.provenance.record());
  result.update(Json{{"task", task_name(method_.task)},
                     {"frames", conditions_[0].frames->scored.size()},
                     {"bootstrap_blocks", bootstrap_.blocks()}});
  result.update(reference.overall);

  for (size_t i = 0; i < recipe_.axes.size(); ++i) {
    const Axis& axis = recipe_.axes[i];
    result["stability"][axis.name] = or_null(stabilities_[i].value);
    result["stability_interval"][axis.name] = interval(stabilities_[i]);
    for (size_t chain = 0; chain < axis.chains.size(); ++chain) {
      result["critical"][axis.name].push_back(critical_record(axis, chain));
      for (const size_t index : cells_of(axis, chain))
        result["axes"][axis.name].push_back(cells_[index].record);
    }
  }
  result["stability_meaningful"] = accuracy_.value >= kLeastMeaningfulAccuracy;
  result["reference"] = reference.record;

  Json& warnings = result["warnings"] = reference.warnings;
  if (accuracy_.value == 0) {
    warnings.push_back("the accuracy on the reference is 0, so stability is undefined");
  } else if (accuracy_.value < kLeastMeaningfulAccuracy) {
    warnings.push_back(
        fmt::format("the accuracy on the reference is below {}, so stability is not meaningful",
                    kLeastMeaningfulAccuracy));
  }
  return result;
}

Json Robustness::difference(const Estimate& ours, const Estimate& theirs) const {
  Estimate paired{ours.value - theirs.value};
  for (size_t draw = 0; draw < std::min(ours.resampled.size(), theirs.resampled.size()); ++draw) {
    paired.resampled.push_back(ours.resampled[draw] - theirs.resampled[draw]);
  }
  const auto range = bootstrap_.interval(paired.value, paired.resampled, {-1, 1});
  return {{"difference", or_null(paired.value)},
          {"interval", to_json(range)},
          {"within_noise", range ? Json(range->contains(0)) : Json()}};
}

bool Robustness::is_comparable_with(const Robustness& other) const {
  return method_.task == other.method_.task &&
         (method_.task != Task::kSingleTarget || cells_[0].units == other.cells_[0].units);
}

Json Robustness::compare(const Robustness& other) const {
  Json result{{"sequence", sequence_.source.name()},
              {"task", task_name(method_.task)},
              {"methods", Json::array({method_.name, other.method_.name})},
              {"accuracy", difference(accuracy_, other.accuracy_)}};
  for (size_t i = 0; i < recipe_.axes.size(); ++i) {
    result["stability"][recipe_.axes[i].name] = difference(stabilities_[i], other.stabilities_[i]);
  }
  return result;
}

}  // namespace dsv
