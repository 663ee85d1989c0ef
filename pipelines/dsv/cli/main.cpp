#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/train.h"
#include "cli/within.h"
#include "dsv/detect/published_models.h"

namespace dsv {
namespace {

constexpr int kUsageStatus = 2;

void add_scoring_options(CLI::App& command, ScoringOptions& options) {
  command
      .add_option_function<std::string>(
          "--frames",
          [&](const std::string& range) { options.range = FrameSelection::parse(range, 1); },
          "The first N frames, or A:B with both ends")
      ->type_name("N|A:B");
  command.add_option("--every", options.every, "Examine frames 1, N+1, 2N+1, ...")
      ->check(within(1, kMaxFrameNumber));
  command
      .add_option("--aspect", options.rules.aspect,
                  "Width over height to give all boxes, such as 0.41")
      ->check(within(0, 10));
  command
      .add_option("--threshold", options.threshold,
                  "The score at which recall is given (default: that with 0.1 FPPI)")
      ->check(within(-1e30, 1e30));
  command
      .add_option_function<std::string>(
          "--truth-size", [&](const std::string& size) { options.truth_size = Size::parse(size); },
          "The size of the frames that were labelled, if the source is a scaled copy")
      ->type_name("WxH");
  command
      .add_option("--frame-offset", options.frame_offset,
                  "Added to the labels' frame numbers: 1 if they count from 0")
      ->check(within(-kMaxFrameNumber, kMaxFrameNumber));
  command
      .add_option("--truth-min-height", options.rules.min_height,
                  "Ignore people shorter than this, in the labels' pixels")
      ->check(within(0, kMaxFrameSide));
  command
      .add_option("--min-visibility", options.rules.min_visibility,
                  "Ignore people with less than this share visible")
      ->check(within(0, 1));
}

CLI::App* add_run(CLI::App& app, StudyRequest& request, bool& print_lines) {
  CLI::App* const run =
      app.add_subcommand("run", "Distort, detect and score under each condition of a recipe");
  run->add_option(
         "SOURCE", request.sources,
         "A video, a folder of numbered images, or the folder of a MOT, OTB or TLD sequence")
      ->required();
  run->add_option("--truth", request.truths, "Labels as MOT, OTB or TLD text; one for each source")
      ->allow_extra_args(false)
      ->type_name("FILE");
  run->add_option("--detector", request.detectors,
                  "NAME, NAME:property=value,..., pipeline:FRAGMENT or exec:COMMAND; may be "
                  "repeated (default: hog)")
      ->allow_extra_args(false)
      ->type_name("SPEC");
  run->add_option("--tracker", request.trackers, "NAME or NAME:property=value,...; may be repeated")
      ->allow_extra_args(false)
      ->type_name("SPEC");
  run->add_option("--recipe", request.recipe,
                  "A built-in recipe or a TOML file (default: dsurvd; dvsd for trackers alone)")
      ->type_name("NAME|FILE");
  run->add_option("--out", request.out, "The study's folder; a second run there resumes")
      ->required()
      ->type_name("DIR");
  run->add_option("--jobs", request.jobs, "Conditions at once (default: one for each core)")
      ->check(within(1, 400));
  add_scoring_options(*run, request.scoring);
  run->add_option("--fps", request.fps,
                  "The frame rate for bit rates and bytetrack, in place of the source's")
      ->check(within(0.01, 1000));
  run->add_option("--timeout", request.timeout_seconds,
                  "Seconds without a frame after which a job is hung (default: 300)")
      ->check(within(0.1, 1e6));
  run->add_flag("--force", request.force,
                "Compute finished cells again, and replace results of other origin");
  run->add_flag("--print-lines", print_lines, "Print each cell's gst-launch line, and run none");
  return run;
}

CLI::App* add_score(CLI::App& app, ScoreRequest& request) {
  CLI::App* const score =
      app.add_subcommand("score", "Score a detector's or a tracker's results against labels");
  score->add_option("--truth", request.truth, "Labels as MOT, OTB or TLD text")
      ->required()
      ->type_name("FILE");
  CLI::App* const results = score->add_option_group("Results")->require_option(1);
  results->add_option("--detections", request.detections, "MOT text, with the score in column 7")
      ->type_name("FILE");
  results->add_option("--tracks", request.tracks, "MOT text, with ids in column 2")
      ->type_name("FILE");
  results->add_option("--trajectory", request.trajectory, "One target, as OTB or TLD text")
      ->type_name("FILE");
  score
      ->add_option("--results-offset,--detections-offset", request.detections_offset,
                   "Added to the results' frame numbers: 1 if they count from 0")
      ->check(within(-kMaxFrameNumber, kMaxFrameNumber));
  add_scoring_options(*score, request.scoring);
  score->add_flag("--json", request.json, "Print one JSON object");
  return score;
}

CLI::App* add_fetch(CLI::App& app, FetchRequest& request) {
  CLI::App* const fetch = app.add_subcommand("fetch", "Download detectors' published models");
  CLI::App* const which = fetch->add_option_group("Models")->require_option(1);
  which->add_option("NAME", request.names, "A detector, as `dsv list` shows it");
  which->add_flag("--all", request.all, "All that are published");
  fetch->add_option("--mirror", request.mirror, fmt::format("Stands for {}", kModelHost))
      ->envname("DSV_MODEL_MIRROR")
      ->type_name("URL");
  return fetch;
}

int dispatch(int argc, char** argv) {
  CLI::App app("How bad can surveillance video get before a pedestrian detector fails?", "dsv");
  app.set_version_flag("--version", "dsv " DSV_VERSION);
  app.require_subcommand(0, 1);

  StudyRequest study;
  bool print_lines = false;
  const CLI::App* const run = add_run(app, study, print_lines);
  ScoreRequest scoring;
  const CLI::App* const score = add_score(app, scoring);
  FetchRequest fetching;
  const CLI::App* const fetch = add_fetch(app, fetching);
  std::vector<std::string> folders;
  CLI::App* const report =
      app.add_subcommand("report", "Write a study's report again from its results");
  report->add_option("DIR", folders, "The folder of a study")->required();
  std::string recipe;
  CLI::App* const list = app.add_subcommand("list", "Show the detectors, recipes and distortions");
  list->add_option("--recipe", recipe, "Print this built-in recipe, to copy and edit")
      ->type_name("NAME");
  add_train(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kUsageStatus;
  }

  if (run->parsed()) return run_command(study, print_lines);
  if (score->parsed()) return score_command(scoring);
  if (fetch->parsed()) return fetch_command(fetching);
  if (report->parsed()) return report_command(folders);
  if (list->parsed()) return list_command(recipe);
  if (app.got_subcommand("train")) return EXIT_SUCCESS;
  fmt::print(stderr, "{}", app.help());
  return kUsageStatus;
}

}  // namespace
}  // namespace dsv

int main(int argc, char** argv) {
  try {
    const int status = dsv::dispatch(argc, argv);
    if (fflush(stdout) != 0) throw dsv::Error("cannot write the output: {}", g_strerror(errno));
    return status;
  } catch (const std::exception& error) {
    fprintf(stderr, "dsv: %s\n", dsv::without_passwords(error.what()).c_str());
    return EXIT_FAILURE;
  }
}
