#include "cli/commands.h"
#include "cli/progress.h"
#include "report/answer.h"
#include "report/report.h"
#include "report/tables.h"
#include "study/results.h"

namespace dsv {
namespace {

constexpr std::array kOutputs{"results.json", "results.csv", "table.tex", "report.html"};

void require_not_output(const std::vector<std::string>& inputs, const fs::path& folder) {
  for (const std::string& input : inputs) {
    const auto is_input = [&](const char* name) { return same_file(input, folder / name); };
    std::error_code missing;
    const fs::path real = fs::canonical(input, missing);
    if (std::ranges::any_of(kOutputs, is_input) ||
        (real.extension() == ".svg" && same_file(real.parent_path(), folder / "figures"))) {
      throw Error("the study would write over its input {}; choose another --out", input);
    }
  }
}

void require_free_outputs(const StudyRequest& request, const Store& store) {
  std::vector<std::string> inputs = request.sources;
  inputs.insert(inputs.end(), request.truths.begin(), request.truths.end());
  inputs.push_back(request.recipe);
  require_not_output(inputs, request.out);
  for (const char* name : kOutputs) {
    const fs::path output = fs::path(request.out) / name;
    if (fs::exists(output) && !store.has_reported() && !request.force) {
      throw Error("{} is not from a study in that folder; choose another --out, or add --force",
                  output.string());
    }
  }
}

// Prints what the study found, and returns whether every cell has a result.
bool print_summary(const Json& all, const fs::path& folder) {
  constexpr size_t kMostFailuresShown = 5;
  bool complete = true;
  for (const Part& part : parts_of(all)) {
    const Json& results = part.results;
    const Json& sequence = part.sequence;
    fmt::print("\n{}: {}\n\n{}", part.title, describe_sequence(sequence),
               plain_text(summary_table(results, sequence)));
    if (part.task != Task::kDetection) fmt::print("\n{}", plain_text(tracking_table(part)));
    for (const Json* result : results_for(results, sequence)) {
      const Answer answer = answer_for(results, *result);
      fmt::print("\n{}\n", answer.headline);
      for (const Answer::Limit& limit : answer.limits) fmt::print("  {}\n", limit.text);
      for (const std::string warning : result->at("warnings"))
        fmt::print("  Warning: {}\n", warning);
    }
    for (const std::string& line : comparison_sentences(results, sequence))
      fmt::print("\n{}\n", line);
    for (const std::string warning : sequence.at("warnings"))
      fmt::print("\nWarning: {}\n", warning);

    const std::vector<std::string> failed = failed_cells(results, sequence);
    complete = complete && failed.empty();
    fflush(stdout);
    for (size_t i = 0; i < std::min(failed.size(), kMostFailuresShown); ++i)
      fmt::print(stderr, "dsv: failed: {}\n", failed[i]);
    if (!failed.empty())
      fmt::print(stderr,
                 "dsv: {} cells failed, as the report lists; the same command tries them again\n",
                 failed.size());
  }
  fmt::print("\nReport: {}\n", fs::absolute(folder / "report.html").lexically_normal().string());
  return complete;
}

void print_launch_lines(const Plan& plan) {
  for (const Sequence& sequence : plan.sequences) {
    for (const Method& method : plan.methods) {
      for (const Condition& condition : plan.conditions(sequence, method.task)) {
        fmt::print("# {}, {}, {}\n{}\n", sequence.source.name(), condition.name(), method.name,
                   plan.cell_line(condition, method).shell_command());
      }
    }
  }
}

}  // namespace

int run_command(const StudyRequest& request, bool print_lines) {
  if (request.out.empty() || valid_utf8(request.out) != request.out)
    throw Error("--out needs a folder's name, in UTF-8");
  const Store store(request.out);
  require_free_outputs(request, store);
  start_gstreamer();
  const FolderLock lock(request.out);
  const Plan plan = make_plan(request, store);
  for (const Method& method : plan.methods)
    require_not_output(method.provenance.paths(), request.out);
  if (print_lines) {
    print_launch_lines(plan);
    return EXIT_SUCCESS;
  }

  ProgressDisplay display;
  const Failures failures = compute_cells(
      plan, request, store, [&](const Progress& progress) { display.update(progress); });
  display.finish();

  const Json results = make_results(plan, store, failures, request.jobs);
  store.mark_reported();
  write_file(fs::path(request.out) / "results.json",
             results.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
  write_report(results, request.out);
  return print_summary(results, request.out) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int report_command(const std::vector<std::string>& folders) {
  bool complete = true;
  for (const std::string& folder : folders) {
    const Json results = read_results(folder);
    const FolderLock lock(folder);
    const auto damaged = [&](const std::exception& error) {
      return Error("{}/results.json is damaged: {}", folder, error.what());
    };
    try {
      write_report(results, folder);
      complete = print_summary(results, folder) && complete;
    } catch (const Json::exception& error) {
      throw damaged(error);
    } catch (const std::out_of_range& error) {
      throw damaged(error);
    }
  }
  return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace dsv
