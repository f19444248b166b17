#include "orchestrator/views/figure/palette.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sweep {

Pen pen_of_series(std::size_t index) {
  // Okabe and Ito's, without the yellow, which is too pale on white.
  constexpr std::array<std::uint32_t, 7> kColours = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                     0xe69f00, 0x56b4e9, 0x000000};
  static const std::vector<std::vector<double>> kDashes = {
      {}, {4, 1.5}, {1.2, 1.2}, {5, 1.2, 1.2, 1.2}, {2.5, 2.5}};
  return {{kColours.at(index % kColours.size())}, 1.3, kDashes[index % kDashes.size()]};
}

std::uint32_t heat_colour(double quality) {
  // Nine evenly spaced colours of viridis, by Smith, van der Walt and Firing.
  constexpr std::array<std::uint32_t, 9> kStops = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  const double place = std::clamp(quality, 0.0, 1.0) * (kStops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kStops.size() - 2);
  std::uint32_t rgb = 0;
  for (const int shift : {0, 8, 16}) {
    const double channel = std::lerp(kStops.at(below) >> shift & 0xff, kStops.at(below + 1) >> shift & 0xff,
                                     place - static_cast<double>(below));
    rgb |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
  }
  return rgb;
}

}  // namespace sweep
