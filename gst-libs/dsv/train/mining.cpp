#include "dsv/train/mining.h"

#include <chrono>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "dsv/image/resize.h"
#include "dsv/support/parallel.h"
#include "dsv/train/images.h"
#include "dsv/train/people.h"

namespace dsv::training {
namespace {

constexpr size_t kNegativesPerRound = 6000;
constexpr size_t kRandomPerBackground = 10;  // As Dalal took.
constexpr float kMargin = -1;
constexpr double kEasyScore = -1.1;
constexpr int kDistinctPixels = 8;  // Windows nearer than this teach the same.
constexpr int64_t kMaxPixelsToEnlarge = 1'000'000;

// Joins the vectors work(0) to work(count - 1), in that order.
template <class Work>
auto gather(const Job& job, const std::string& step, size_t count, const Work& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kReportInterval(10);
  std::vector<decltype(work(0))> parts(count);
  std::mutex mutex;  // Covers the next two.
  size_t done = 0;
  Clock::time_point reported = Clock::now();
  std::atomic<bool> failed = false;
  parallel_for(count, job.threads, [&](size_t i) {
    if (failed) return;
    try {
      parts[i] = work(i);
    } catch (...) {
      failed = true;
      throw;
    }
    const std::scoped_lock lock(mutex);
    ++done;
    if (Clock::now() - reported < kReportInterval) return;
    reported = Clock::now();
    job.report(fmt::format("{}, image {} of {}", step, done, count));
  });
  decltype(work(0)) all;
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(all));
  return all;
}

// Calls use(image, enlarged) for a background as it is and, unless it is large, at twice the size.
// `min-height` enlarges frames too, and softness must not come to mean a person.
template <class Use>
void for_each_view(const fs::path& background, Use use) {
  const RgbImage image = read_image(background);
  use(image, false);
  if (image.size().area() > kMaxPixelsToEnlarge) return;
  RgbImage enlarged;
  resize_bilinear(image, image.size().divided_by(0.5), enlarged);
  use(enlarged, true);
}

std::vector<Example> describe_people(const Job& job, const Learner& learner) {
  const WindowGeometry& geometry = learner.geometry();
  const std::array centre{Place{0, (kCrop.width - geometry.window.width) / 2,
                                (kCrop.height - geometry.window.height) / 2}};
  return gather(job, learner.name() + ": reading people", job.people.size(), [&](size_t i) {
    std::vector<Example> examples;
    for (const RgbImage& crop :
         person_crops(read_image(job.people[i]), job.person_share, geometry.scale_step, i)) {
      examples.push_back(std::move(learner.describe(crop, centre).front()));
    }
    return examples;
  });
}

void add_negatives(const Job& job, const Learner& learner, std::vector<Negative> negatives,
                   Lesson& lesson) {
  std::ranges::sort(negatives);
  std::vector<Example> described =
      gather(job, learner.name() + ": reading negatives", job.backgrounds.size(), [&](size_t i) {
        std::vector<Example> examples;
        const auto own = std::ranges::equal_range(negatives, i, {}, &Negative::background);
        if (own.empty()) return examples;
        for_each_view(job.backgrounds[i], [&](const RgbImage& image, bool enlarged) {
          std::vector<Place> places;
          for (const Negative& negative : own) {
            if (negative.enlarged == enlarged) places.push_back(negative.place);
          }
          if (places.empty()) return;
          std::ranges::move(learner.describe(image, places), std::back_inserter(examples));
        });
        return examples;
      });
  std::ranges::move(described, std::back_inserter(lesson.negatives));
  std::ranges::copy(negatives, std::back_inserter(lesson.sources));
}

void drop_easy_negatives(Lesson& lesson) {
  size_t kept = 0;
  for (size_t i = 0; i < lesson.negatives.size(); ++i) {
    if (lesson.svm.score(lesson.negatives[i]) < kEasyScore) continue;
    std::swap(lesson.negatives[kept], lesson.negatives[i]);
    lesson.sources[kept++] = lesson.sources[i];
  }
  lesson.negatives.resize(kept);
  lesson.sources.resize(kept);
}

using Ranked = std::vector<std::pair<float, Negative>>;

void keep_best(Ranked& ranked, size_t count) {
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), count));
}

std::vector<Negative> best_of_round(Ranked ranked) {
  keep_best(ranked, kNegativesPerRound);
  std::vector<Negative> negatives(ranked.size());
  std::ranges::transform(ranked, negatives.begin(), &Ranked::value_type::second);
  return negatives;
}

// So that a few large backgrounds can fill a round too.
size_t quota(const Job& job, size_t at_least) {
  return std::max(at_least, kNegativesPerRound / job.backgrounds.size());
}

std::vector<Negative> hard_negatives(const Job& job, const Learner& learner,
                                     const std::set<Negative>& known) {
  constexpr size_t kHardPerBackground = 100;
  return best_of_round(
      gather(job, learner.name() + ": mining", job.backgrounds.size(), [&](size_t i) {
        std::map<Negative, Ranked::value_type> best_nearby;
        for_each_view(job.backgrounds[i], [&](const RgbImage& image, bool enlarged) {
          for (const auto& [place, score] : learner.scan(image, kMargin)) {
            const Ranked::value_type found{score, {i, enlarged, place}};
            if (known.contains(found.second)) continue;
            const Negative square{
                i, enlarged, {place.level, place.x / kDistinctPixels, place.y / kDistinctPixels}};
            auto& best = best_nearby.try_emplace(square, found).first->second;
            best = std::max(best, found);
          }
        });
        Ranked ranked;
        for (const auto& [square, best] : best_nearby) ranked.push_back(best);
        keep_best(ranked, quota(job, kHardPerBackground));
        return ranked;
      }));
}

}  // namespace

std::vector<Negative> random_negatives(const Job& job, const WindowGeometry& geometry) {
  std::vector<Negative> negatives =
      best_of_round(gather(job, "reading backgrounds", job.backgrounds.size(), [&](size_t i) {
        std::mt19937 random(i);
        std::map<Negative, float> lots;
        for_each_view(job.backgrounds[i], [&](const RgbImage& image, bool enlarged) {
          const std::vector<Size> levels = geometry.pyramid(image.size());
          for (size_t n = 0; !levels.empty() && 2 * n < quota(job, kRandomPerBackground); ++n) {
            const size_t level = random() % levels.size();
            const Size grid = geometry.window_grid(levels[level]);
            const auto corner = [&](int count) {
              return geometry.first_corner + geometry.stride * static_cast<int>(random() % count);
            };
            const Place place{level, corner(grid.width), corner(grid.height)};
            lots[{i, enlarged, place}] = static_cast<float>(random());
          }
        });
        Ranked ranked;
        for (const auto& [negative, lot] : lots) ranked.emplace_back(lot, negative);
        return ranked;
      }));
  if (negatives.empty()) {
    throw Error("no background is large enough for the detector's {} window",
                geometry.window.text());
  }
  return negatives;
}

Lesson teach(const Job& job, Learner& learner, std::vector<Negative> negatives, int rounds) {
  Lesson lesson{.positives = describe_people(job, learner)};
  for (int round = 0;; ++round) {
    add_negatives(job, learner, std::move(negatives), lesson);
    job.report(fmt::format("{}: fit {} of {}, to {} positives and {} negatives", learner.name(),
                           round + 1, rounds + 1, lesson.positives.size(),
                           lesson.negatives.size()));
    lesson.svm = fit_svm(lesson.positives, lesson.negatives, job.cost);
    learner.adopt(lesson.svm);
    if (round == rounds) return lesson;
    negatives = hard_negatives(job, learner, {lesson.sources.begin(), lesson.sources.end()});
    if (negatives.empty()) {
      job.report(learner.name() + ": no hard negatives are left");
      return lesson;
    }
    drop_easy_negatives(lesson);
  }
}

}  // namespace dsv::training
