#include "cli/train.h"

#include <set>

#include "cli/within.h"
#include "dsv/support/lookup.h"
#include "dsv/train/images.h"
#include "dsv/train/trainer.h"

namespace dsv {
namespace {

struct TrainRequest {
  std::string detector;
  std::vector<std::string> people;
  std::vector<std::string> backgrounds;
  std::string out;
  bool force = false;
  training::Job job{.threads = static_cast<int>(g_get_num_processors())};
};

std::vector<fs::path> images_of(const std::vector<std::string>& folders, std::string_view what) {
  training::ImageList list = training::list_images(folders);
  fmt::print(
      stderr, "{}: {} images{}\n", what, list.paths.size(),
      list.other_files > 0 ? fmt::format("; other files left out: {}", list.other_files) : "");
  return std::move(list.paths);
}

void check_inputs(const training::Job& job) {
  if (job.people.size() > training::kMaxPeople) {
    throw Error("{} images of people are more than the limit of {}", job.people.size(),
                training::kMaxPeople);
  }
  std::set<fs::path> people;
  for (const fs::path& path : job.people) people.insert(fs::weakly_canonical(path));
  for (const fs::path& path : job.backgrounds) {
    if (people.contains(fs::weakly_canonical(path))) {
      throw Error("{} is among both the people and the backgrounds", path.string());
    }
  }
}

// Fails now rather than after minutes of training.
void check_output(const TrainRequest& request) {
  for (const auto* inputs : {&request.job.people, &request.job.backgrounds}) {
    if (std::ranges::any_of(*inputs,
                            [&](const fs::path& path) { return same_file(path, request.out); })) {
      throw Error("--out {} is one of the images to train on", request.out);
    }
  }
  if (fs::is_directory(request.out)) throw Error("--out {} is a folder; name a file", request.out);
  if (is_stream(request.out)) return;
  if (fs::exists(request.out) && !request.force) {
    throw Error("{} exists; --force replaces it", request.out);
  }
  const AtomicFile trial(request.out);
}

void train(TrainRequest& request) {
  const training::Trainer& trainer =
      find_by_name(training::kTrainers, request.detector, "trainable detector");
  training::Job& job = request.job;
  job.people = images_of(request.people, "people");
  job.backgrounds = images_of(request.backgrounds, "backgrounds");
  check_inputs(job);
  check_output(request);
  if (job.person_share > 0.75) {
    fmt::print(stderr,
               "warning: a detector also looks around a person, and these crops have little there; "
               "a --person-share of 0.75 or less trains better\n");
  }
  job.report = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  write_file(request.out, trainer.train(job));
  fmt::print(stderr, "wrote {0}; use it as `dsvdetect detector={1} model={0}`\n", request.out,
             trainer.name);
}

}  // namespace

void add_train(CLI::App& app) {
  const auto request = std::make_shared<TrainRequest>();
  training::Job& job = request->job;
  CLI::App* const command = app.add_subcommand("train", "Train a detector from folders of images");
  command->add_option("DETECTOR", request->detector, "hoglbp or c4")->required();
  command
      ->add_option("--people", request->people, "Crops of one centred person each; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->type_name("DIR");
  command
      ->add_option("--person-share", job.person_share,
                   "How much of a crop's height the person takes: 0.6 for INRIA's 96x160")
      ->required()
      ->check(within(0.1, 1));
  command
      ->add_option("--background", request->backgrounds, "Images without people; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->type_name("DIR");
  command->add_option("--out", request->out, "The model to write")->required()->type_name("FILE");
  command
      ->add_option("--rounds", job.rounds,
                   fmt::format("Rounds of mining hard negatives (default: {})", job.rounds))
      ->check(within(0, 20));
  command->add_option("--cost", job.cost, fmt::format("The SVMs' C (default: {})", job.cost))
      ->check(within(1e-6, 100));
  command->add_option("--jobs", job.threads, "Images at once (default: one for each core)")
      ->check(within(1, 400));
  command->add_flag("--force", request->force, "Replace FILE if it exists");
  command->callback([request] { train(*request); });
}

}  // namespace dsv
