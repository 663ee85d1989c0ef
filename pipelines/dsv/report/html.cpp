#include "report/html.h"

#include <fmt/format.h>

#include "embedded.h"
#include "report/answer.h"
#include "report/markup.h"
#include "report/quadrangle.h"
#include "report/samples.h"
#include "report/tables.h"

namespace dsv {
namespace {

std::string section(std::string_view title, std::string_view note, std::string_view content) {
  return fmt::format("<section><h3>{}</h3>\n<p class=\"note\">{}</p>\n{}</section>\n",
                     escape(title), escape(note), content);
}

std::string chart_grid(const std::vector<Drawing>& drawings) {
  std::string markup = R"(<div class="charts">)";
  for (const Drawing& drawing : drawings) markup += drawing.svg;
  return markup + "</div>\n";
}

std::string notices(const std::vector<std::string>& texts, std::string_view opening) {
  std::string markup;
  for (const std::string& notice : texts)
    markup += fmt::format("<p class=\"warning\">{}: {}</p>\n", opening, escape(notice));
  return markup;
}

std::string answers(const Part& part) {
  const Json& results = part.results;
  const Json& sequence = part.sequence;
  std::string markup = fmt::format("<h2>{}</h2>\n<p class=\"note\">Methods are {}.</p>\n",
                                   escape(part.title), escape(describe_sequence(sequence)));
  markup += notices(sequence.at("warnings"), "Warning");
  size_t index = 0;
  for (const Json* result : results_for(results, sequence)) {
    const Answer answer = answer_for(results, *result);
    markup += fmt::format("<div class=\"answer\" style=\"border-color:{}\"><p>{}</p><ul>\n",
                          series_colour(index++), escape(answer.headline));
    for (const auto& [limit, detail] : answer.limits)
      markup += fmt::format("<li>{}<small>{}</small></li>\n", escape(limit), escape(detail));
    markup += fmt::format("</ul>{}</div>\n", notices(result->at("warnings"), "Warning"));
  }
  for (const std::string& sentence : comparison_sentences(results, sequence))
    markup += fmt::format("<p>{}</p>\n", escape(sentence));
  if (const auto failed = failed_cells(results, sequence); !failed.empty()) {
    markup += fmt::format(
        "<details{}><summary class=\"warning\">{} cells failed. Their figures are missing, not "
        "zero; "
        "the same command tries them again.</summary>{}</details>\n",
        failed.size() <= 5 ? " open" : "", failed.size(), notices(failed, "Failed"));
  }
  return markup;
}

std::string interval_note(const Part& part) {
  if (part.task == Task::kSingleTarget) {
    return "Each person followed counts equally. In brackets: 95% intervals, from resampling four "
           "or more people. One target has none, since a single loss decides all later frames.";
  }
  const double blocks = number(part.sequence, "bootstrap_blocks");
  return blocks == 1
             ? "There are too few frames for intervals."
             : fmt::format("In brackets: 95% intervals, from resampling {} blocks of frames.",
                           blocks);
}

std::string scores(const Part& part) {
  std::string markup =
      section("Accuracy and stability",
              fmt::format("Accuracy is {} on the clean video. A stability S of 1 means that the "
                          "axis costs nothing (ω = {}). {}",
                          accuracy_meaning(part.task), number(part.results.at("settings"), "omega"),
                          interval_note(part)),
              html(summary_table(part.results, part.sequence)) +
                  (part.task == Task::kDetection ? "" : html(tracking_table(part))));
  if (const Table pairs = comparison_table(part.results, part.sequence); !pairs.rows.empty()) {
    markup += section("Differences between methods",
                      fmt::format("Both methods are scored on the same resampled {}. A difference "
                                  "whose interval includes 0 is marked as noise.",
                                  units_of(part.task)),
                      html(pairs));
  }
  return markup;
}

std::string tracking_plots(const std::vector<DrawingGroup>& groups) {
  std::string markup = chart_grid(groups.front().drawings);
  for (const DrawingGroup& group : std::span(groups).subspan(1)) {
    markup += fmt::format("<details><summary>{}</summary>{}</details>\n", escape(group.title),
                          chart_grid(group.drawings));
  }
  return section("Success and precision",
                 "The share of frames with more overlap than a threshold, and with a centre no "
                 "further off than one. Higher is better. A lost frame fails both.",
                 markup);
}

// Accuracy then depends on the detector's own threshold, and not only on how its scores rank.
std::string short_curves(const Json& results, const Json& sequence) {
  std::string markup;
  for (const Json* result : results_for(results, sequence)) {
    std::vector<std::string> labels;
    for_each_cell(*result, [&](const std::string& axis, const Json& cell) {
      if (number(cell, "highest_fppi") < 1) labels.push_back(cell.value("label", axis));
    });
    if (labels.empty()) continue;
    markup += fmt::format(
        "<p class=\"note\">{} gives too few boxes to reach 1 false positive per image at: {}. "
        "A lower threshold= in its spec could raise its accuracy there.</p>\n",
        escape(text(*result, "method")), escape(fmt::format("{}", fmt::join(labels, ", "))));
  }
  return markup;
}

std::string samples_and_cells(const Part& part, SampleGallery& gallery) {
  const bool follows = part.task == Task::kSingleTarget;
  std::string samples = fmt::format(
      R"(<p class="key"><span class="hits">found</span><span class="misses">missed</span><span class="false">{}</span></p>)",
      follows ? "off its target" : "false positive");
  std::string cells;
  for (const Json* result : results_for(part.results, part.sequence)) {
    if (result->at("reference").contains("sample"))
      samples += gallery.draw(part.results, part.sequence, *result);
    const std::string threshold =
        part.task == Task::kDetection
            ? ", with recall and FPPI at a threshold of " + figure(number(*result, "threshold"))
            : "";
    cells += fmt::format("<details><summary>{}{}</summary>{}</details>\n",
                         escape(text(*result, "method")), threshold, html(cell_table(*result)));
  }
  const char* const rule = follows ? " A target counts as found at an overlap above 0.25."
                           : part.task == Task::kDetection
                               ? " Boxes are those at each method's threshold."
                               : "";
  return section(
             "Sample frames",
             fmt::format("Frame {}, chosen for its many people, or the nearest that a condition "
                         "keeps.{} Click a frame to enlarge it.",
                         number(part.sequence, "sample_frame"), rule),
             samples) +
         section("Every cell", "The same figures are in results.csv and results.json.", cells);
}

std::string details(const Part& part, const Figures& figures, SampleGallery& gallery) {
  std::string markup = scores(part);
  markup += section(
      "Robustness quadrangles",
      "Further right is more accurate, and taller is more stable. A large λ stresses accuracy; λ = "
      "0 compares stability alone.",
      fmt::format(
          R"(<div class="quadrangles"><label>λ <input type="range" min="0" max="{0}" step="0.1" value="{0}" )"
          R"(autocomplete="off"></label>{1}</div>)",
          kMaxLambda, figures.quadrangles.front().svg));
  markup += section("Accuracy under each distortion",
                    "Points are as measured, and bands are 95% intervals. The thin level line is "
                    "the accuracy on the clean video.",
                    chart_grid(figures.accuracy) + short_curves(part.results, part.sequence));
  if (!figures.miss_rate.empty()) {
    markup += section("Miss rate against false positives",
                      "Lower is better. Accuracy comes from nine points between 0.01 and 1.",
                      chart_grid(figures.miss_rate));
  }
  if (!figures.tracking.empty()) markup += tracking_plots(figures.tracking);
  markup += section(
      "Stability against ω",
      "At ω = 1 only lost accuracy counts; at 0, only accuracy that rises at a harsher level.",
      chart_grid(figures.stability));
  if (part.is_first) {
    markup += section("The sequence and its distorted versions",
                      "Over all labelled people in the range of frames. Hvc is the standard "
                      "deviation of their height over its mean.",
                      html(statistics_table(part.sequence)) + chart_grid(figures.statistics));
  }
  return markup + samples_and_cells(part, gallery);
}

// Nested keys are joined with dots, as a script would reach them.
void list_settings(const std::string& name, const Json& value, std::string& markup) {
  if (value.is_object()) {
    for (const auto& [key, member] : value.items())
      list_settings(name.empty() ? key : fmt::format("{}.{}", name, key), member, markup);
  } else if (!value.is_array()) {
    markup += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape(name),
                          escape(value.is_string() ? value.get<std::string>()
                                 : value.is_null() ? "not set"
                                                   : value.dump()));
  }
}

std::string provenance(const Json& results) {
  std::string markup = "<h2>Versions and settings</h2>\n<dl>";
  list_settings("", results.at("versions"), markup);
  list_settings("", results.at("settings"), markup);
  for (Json axis : results.at("axes")) {
    const std::string name = text(axis, "name");
    axis.erase("name");
    list_settings(name, axis, markup);
  }
  for (const Json* result : results_for(results, results.at("sequences").at(0))) {
    list_settings("method " + text(*result, "method"), result->at("spec"), markup);
  }
  for (const Json& sequence : results.at("sequences")) {
    for (const char* key :
         {"source", "sha256", "pixel_format", "first_frame", "last_frame", "every", "labels"}) {
      list_settings(fmt::format("{}.{}", text(sequence, "name"), key), sequence.at(key), markup);
    }
  }
  return markup + "</dl>\n";
}

}  // namespace

std::string report_page(const Json& results, const std::vector<Part>& parts,
                        const std::vector<Figures>& figures, const Store& store) {
  SampleGallery gallery(store);
  std::vector<std::string> names;
  for (const Json& sequence : results.at("sequences"))
    names.push_back(escape(text(sequence, "name")));
  std::string body;
  for (const Part& part : parts) body += answers(part);
  for (size_t i = 0; i < parts.size(); ++i)
    body += fmt::format("<h2>{} in detail</h2>\n", escape(parts[i].title)) +
            details(parts[i], figures[i], gallery);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>dsv: {}</title>
<link rel="icon" href="data:,">
<style>
{}</style>
</head>
<body>
<h1>How bad can the video get?</h1>
<p class="note">A dsv study with the recipe {}.</p>
{}{}{}<script>
{}</script>
</body>
</html>
)",
                     fmt::join(names, ", "), embedded::kReportStyle,
                     escape(text(results.at("settings"), "recipe")), body, provenance(results),
                     gallery.pictures(), embedded::kReportScript);
}

}  // namespace dsv
