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

std::string answers(const Json& results, const Json& sequence) {
  std::string markup =
      fmt::format("<h2>{}</h2>\n<p class=\"note\">Methods are {}.</p>\n",
                  escape(text(sequence, "name")), escape(describe_sequence(sequence)));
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

std::string scores(const Json& results, const Json& sequence) {
  std::string markup = section(
      "Accuracy and stability",
      fmt::format("Accuracy is 1 minus the log-average miss rate on the clean video. A stability S "
                  "of 1 means that the "
                  "axis costs nothing (ω = {}). In brackets: 95% intervals, from resampling {} "
                  "blocks of frames.",
                  number(results.at("settings"), "omega"), number(sequence, "bootstrap_blocks")),
      html(summary_table(results, sequence)));
  if (const Table pairs = comparison_table(results, sequence); !pairs.rows.empty()) {
    markup += section("Differences between methods",
                      "Both methods are scored on the same resampled frames. A difference whose "
                      "interval includes 0 is marked as noise.",
                      html(pairs));
  }
  return markup;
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

std::string sequence_details(const Json& results, const Json& sequence, const Figures& figures,
                             SampleGallery& gallery) {
  std::string markup = scores(results, sequence);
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
                    chart_grid(figures.accuracy) + short_curves(results, sequence));
  markup += section("Miss rate against false positives",
                    "Lower is better. Accuracy comes from nine points between 0.01 and 1.",
                    chart_grid(figures.miss_rate));
  markup += section(
      "Stability against ω",
      "At ω = 1 only lost accuracy counts; at 0, only accuracy that rises at a harsher level.",
      chart_grid(figures.stability));
  markup += section("The sequence and its distorted versions",
                    "Over all labelled people in the range of frames. Hvc is the standard "
                    "deviation of their height over its mean.",
                    html(statistics_table(sequence)) + chart_grid(figures.statistics));

  std::string samples =
      R"(<p class="key"><span class="hits">found</span><span class="misses">missed</span><span class="false">false positive</span></p>)";
  std::string cells;
  for (const Json* result : results_for(results, sequence)) {
    if (!result->at("threshold").is_null()) samples += gallery.draw(results, sequence, *result);
    cells += fmt::format(
        "<details><summary>{}, with recall and FPPI at a threshold of "
        "{}</summary>{}</details>\n",
        escape(text(*result, "method")), figure(number(*result, "threshold")),
        html(cell_table(*result)));
  }
  markup += section("Sample frames",
                    fmt::format("Frame {}, which has the most people, at each method's threshold. "
                                "Click a frame to enlarge it.",
                                number(sequence, "sample_frame")),
                    samples);
  return markup +
         section("Every cell", "The same figures are in results.csv and results.json.", cells);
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

std::string report_page(const Json& results, const std::vector<Figures>& figures,
                        const Store& store) {
  const Json& sequences = results.at("sequences");
  SampleGallery gallery(store);
  std::vector<std::string> names;
  std::string body;
  for (const Json& sequence : sequences) {
    names.push_back(escape(text(sequence, "name")));
    body += answers(results, sequence);
  }
  for (size_t i = 0; i < sequences.size(); ++i) {
    body += fmt::format("<h2>{} in detail</h2>\n", names[i]) +
            sequence_details(results, sequences[i], figures[i], gallery);
  }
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
