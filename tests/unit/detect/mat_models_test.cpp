#include <gmock/gmock.h>
#include <matio.h>

#include <random>

#include "support/detectors.h"

namespace dsv::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string failure_with(const char* detector, const fs::path& model) {
  return failure_of([&] {
    make_named(detector, {.model = model})
        ->detect(to_image(frame_100()({320, 150, 100, 140}).clone()));
  });
}

// A copy of the published model, not compressed, after `edit` has had its variable.
fs::path edited(const char* detector, const Scratch& scratch,
                const std::function<void(matvar_t*)>& edit) {
  const Owned<mat_t, Mat_Close> original(
      Mat_Open(published_path(find_detector(detector)).c_str(), MAT_ACC_RDONLY));
  const Owned<matvar_t, Mat_VarFree> variable(Mat_VarReadNext(original.get()));
  edit(variable.get());
  fs::path path = scratch / "own.mat";
  const Owned<mat_t, Mat_Close> copy(Mat_CreateVer(path.c_str(), nullptr, MAT_FT_MAT5));
  Mat_VarWrite(copy.get(), variable.get(), MAT_COMPRESSION_NONE);
  return path;
}

template <class Number = double>
Number& first_of(matvar_t* value, std::initializer_list<const char*> fields) {
  for (const char* field : fields) value = Mat_VarGetStructFieldByName(value, field, 0);
  return *static_cast<Number*>(value->data);
}

class MatModel : public testing::TestWithParam<const char*> {};

TEST_P(MatModel, ThatIsCutShortOrForeignIsNamed) {
  SKIP_WITHOUT_MODEL(GetParam());
  const Scratch scratch;
  const std::string whole = read_file(published_path(find_detector(GetParam())), 1);
  for (const size_t length : {size_t{0}, size_t{100}, size_t{128}, size_t{140}, whole.size() / 7,
                              whole.size() / 2, whole.size() - 300, whole.size() - 1}) {
    EXPECT_THAT(failure_with(GetParam(), scratch.write("cut.mat", whole.substr(0, length))),
                HasSubstr("cut.mat"))
        << length;
  }
  EXPECT_THAT(failure_with(GetParam(), scratch.write("page.mat", "<html>" + std::string(500, 'x'))),
              HasSubstr("page.mat"));
  const char* const other =
      std::string_view(GetParam()).starts_with("acf") ? "latsvm" : "acf-inria";
  SKIP_WITHOUT_MODEL(other);
  const fs::path foreign = published_path(find_detector(other));
  EXPECT_THAT(failure_with(GetParam(), foreign), HasSubstr(foreign.string()));
}

TEST_P(MatModel, ThatIsDamagedIsRefused) {
  SKIP_WITHOUT_MODEL(GetParam());
  const Scratch scratch;
  const std::string whole = read_file(published_path(find_detector(GetParam())), 1);
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string damaged = whole;
    const size_t at = 140 + random() % (whole.size() - 140);
    damaged[at] = static_cast<char>(~damaged[at]);
    EXPECT_THAT(failure_with(GetParam(), scratch.write("bad.mat", damaged)), HasSubstr("bad.mat"))
        << at;
  }
}

TEST_P(MatModel, GivesTheSameBoxesWhenSavedAgain) {
  SKIP_WITHOUT_MODEL(GetParam());
  const Scratch scratch;
  const RgbImage image = to_image(frame_100()({320, 150, 130, 150}).clone());
  const Boxes expected = make_named(GetParam())->detect(image);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(make_named(GetParam(), {.model = edited(GetParam(), scratch, [](matvar_t*) {})})
                ->detect(image),
            expected);
}

INSTANTIATE_TEST_SUITE_P(Published, MatModel,
                         testing::Values("acf-inria", "acf-caltech", "latsvm", "latsvm-inria"));

TEST(OwnMatModel, HasItsOptionsFollowedOrRefusedByName) {
  SKIP_WITHOUT_MODEL("acf-inria");
  const Scratch scratch;
  const auto with = [&](std::initializer_list<const char*> fields, auto value) {
    return edited("acf-inria", scratch,
                  [&](matvar_t* model) { first_of<decltype(value)>(model, fields) = value; });
  };
  EXPECT_EQ(make_named("acf-inria", {.model = with({"opts", "pPyramid", "nOctUp"}, 1.0)})
                ->smallest_height(),
            50);
  EXPECT_THAT(
      failure_with("acf-inria", with({"opts", "pPyramid", "pChns", "pGradHist", "useHog"}, 1.0)),
      AllOf(HasSubstr("own.mat"), HasSubstr("pGradHist.useHog")));
  EXPECT_THAT(failure_with("acf-inria", with({"clf", "fids"}, uint32_t{5120})),
              HasSubstr("clf.fids"));
  EXPECT_THAT(failure_with("acf-inria", with({"clf", "child"}, uint32_t{1})),
              HasSubstr("clf.child"));
  EXPECT_THAT(failure_with("acf-inria", with({"clf", "hs"}, std::nanf(""))), HasSubstr("clf.hs"));
}

}  // namespace
}  // namespace dsv::test
