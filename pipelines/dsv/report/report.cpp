#include "report/report.h"

#include <set>

#include "report/answer.h"
#include "report/chart.h"
#include "report/html.h"
#include "report/tables.h"

namespace dsv {
namespace {

class FigureFolder {
 public:
  explicit FigureFolder(fs::path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
  }

  void write(std::string name, const std::string& svg) {
    std::ranges::replace_if(
        name, [](char c) { return !g_ascii_isalnum(c) && c != '-'; }, '_');
    name.resize(std::min<size_t>(name.size(), 200));
    fs::path path = folder_ / (name + ".svg");
    for (int copy = 2; !written_.insert(path).second; ++copy)
      path = folder_ / fmt::format("{}-{}.svg", name, copy);
    write_file(path, svg);
  }

  // Figures of an earlier recipe would pass for this study's. Other people's files stay.
  void remove_outdated() const {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      if (written_.contains(entry) || entry.path().extension() != ".svg" ||
          entry.file_size() > 1 << 20)
        continue;
      if (read_file(entry, 1).starts_with(kSvgOpening)) fs::remove(entry);
    }
  }

 private:
  fs::path folder_;
  std::set<fs::path> written_;
};

}  // namespace

void write_report(const Json& results, const fs::path& study_folder) {
  FigureFolder folder(study_folder / "figures");
  std::vector<Figures> figures;
  std::string tex;
  const std::vector<Part> parts = parts_of(results);
  for (const Part& part : parts) {
    const Figures& drawn = figures.emplace_back(draw_figures(part));
    std::string prefix = text(part.sequence, "name");
    if (part.task != Task::kDetection) prefix += fmt::format("-{}", task_name(part.task));
    std::vector groups{&drawn.quadrangles, &drawn.accuracy, &drawn.miss_rate, &drawn.stability,
                       &drawn.statistics};
    for (const DrawingGroup& group : drawn.tracking) groups.push_back(&group.drawings);
    for (const auto* group : groups) {
      for (const auto& [name, svg] : *group) folder.write(fmt::format("{}-{}", prefix, name), svg);
    }
    const std::string comment =
        one_line(fmt::format("{}: {}", part.title, describe_sequence(part.sequence)));
    tex += fmt::format("% {}\n{}\n", comment, latex(summary_table(part.results, part.sequence)));
    if (part.task != Task::kDetection) tex += latex(tracking_table(part)) + "\n";
  }
  folder.remove_outdated();
  write_file(study_folder / "table.tex", tex);
  write_file(study_folder / "results.csv", results_csv(results));
  write_file(study_folder / "report.html",
             report_page(results, parts, figures, Store(study_folder)));
}

}  // namespace dsv
