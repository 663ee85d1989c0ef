// Prints the table of docs/trackers.md: mean IoU on the public sequences, over five seeds.

#include <ctime>

#include "support/tracking.h"

int main(int argc, char** argv) {
  using namespace dsv::test;
  gst_init(nullptr, nullptr);
  std::vector<std::string> trackers(argv + 1, argv + argc);
  if (trackers.empty()) trackers = {"struck", "tld"};
  for (const char* name :
       {"otb/Crossing", "otb/David", "otb/MotorRolling", "tld/01_david", "tld/03_pedestrian1"}) {
    const auto sequence = Sequence::load(name);
    if (!sequence) {
      fmt::print("{} is not in ../shared/data\n", name);
      continue;
    }
    for (const std::string& tracker : trackers) {
      const bool seeded = tracker == "struck" || tracker == "tld" || tracker == "mil";
      std::vector<double> overlaps(seeded ? 5 : 1);
      const std::clock_t start = std::clock();
      for (size_t seed = 0; seed < overlaps.size(); ++seed) {
        const std::string line = fmt::format("dsvtrack tracker={} seed={} {}", tracker, seed,
                                             box_property(*sequence->truth.front()));
        overlaps[seed] = mean_overlap(track(line, sequence->frames), sequence->truth);
      }
      const double milliseconds =
          1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      std::ranges::sort(overlaps);
      fmt::print("{:19} {:11} median {:.3f}, {:.3f} to {:.3f}; {} frames, {:.2f} ms of CPU each\n",
                 name, tracker, overlaps[overlaps.size() / 2], overlaps.front(), overlaps.back(),
                 sequence->frames.size(),
                 milliseconds / static_cast<double>(overlaps.size() * sequence->frames.size()));
    }
  }
}
