#include "dsv/image/separable_filter.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "dsv/image/rgb_rows.h"
#include "support/detectors.h"

namespace dsv::test {
namespace {

double largest_difference(const SeparableFilter& filter, const cv::Mat3b& rgb,
                          const cv::Mat3d& expected) {
  const RgbImage image = to_image(rgb);
  RowStream rows = rgb_rows(image, reach(filter.down()));
  const Planes out(filter.size(), 3);
  for (int y = 0; y < expected.rows; ++y) filter.filter_row(rows_of(rows), y, 3, out.row(y));
  cv::Mat merged;
  cv::merge(std::vector<cv::Mat>{to_mat(out, 0), to_mat(out, 1), to_mat(out, 2)}, merged);
  return cv::norm(merged, expected, cv::NORM_INF);
}

TEST(SeparableFilter, ResamplesAsOpenCvDoes) {
  constexpr Size kFrom{131, 37};
  const cv::Mat3b rgb = Picture::random("RGB", kFrom).rgb();
  for (const Size to :
       {kFrom, Size{1, 1}, Size{7, 36}, Size{66, 19}, Size{130, 5}, Size{300, 38}}) {
    cv::Mat3d expected;
    cv::resize(cv::Mat3d(rgb), expected, {to.width, to.height}, 0, 0,
               to.width > kFrom.width ? cv::INTER_LINEAR : cv::INTER_AREA);
    for_each_target([&] {
      EXPECT_LT(largest_difference(SeparableFilter::alike(resampling, kFrom, to), rgb, expected),
                0.01)
          << to.text();
    });
  }
}

TEST(SeparableFilter, SmoothsImagesSmallerThanItsTriangle) {
  const cv::Mat1d triangle = cv::Mat1d({1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1}) / 36;
  for (const Size size : {Size{2, 3}, Size{33, 12}}) {
    const cv::Mat3b rgb = Picture::random("RGB", size).rgb();
    cv::Mat3d expected;
    cv::sepFilter2D(cv::Mat3d(rgb), expected, -1, triangle, triangle, {-1, -1}, 0,
                    cv::BORDER_REFLECT);
    const auto filter =
        SeparableFilter::alike([](int side) { return triangle_smoothing(side, 5); }, size);
    EXPECT_LT(largest_difference(filter, rgb, expected), 0.01) << size.text();
  }
}

}  // namespace
}  // namespace dsv::test
