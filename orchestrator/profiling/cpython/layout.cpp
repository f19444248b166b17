#include "orchestrator/profiling/cpython/layout.h"

#include <array>

namespace sweep::cpython {

const Layout* layout_of(int minor) {
  static constexpr std::array<Layout, kNewestMinor - kOldestMinor + 1> kLayouts = {{
      {8, {32, 8, 56}, {24, 24, 32, 48, 104, 360}, {40, 104, 112, 120, 72, 0}, 0},
      {9, {32, 8, 856}, {24, 24, 32, 48, 104, 360}, {40, 104, 112, 120, 72, 0}, 0},
      {10, {32, 8, 856}, {24, 24, 32, 48, 96, 352}, {40, 104, 112, 120, 72, 0}, 0},
      {11, {40, 16, 888}, {56, 48, 32, 8, 56, 72}, {72, 112, 120, 136, 96, 184}, 872},
      {12, {40, 72, 944}, {56, 8, 0, 24, 56, 72}, {68, 112, 120, 136, 96, 192}, 880},
      {13, {}, {72, 8, 0, 24, 56, 72}, {68, 112, 120, 136, 96, 200}, 880},
      {14, {}, {72, 8, 0, 24, 56, 80}, {68, 112, 120, 136, 96, 208}, 880},
  }};
  return minor < kOldestMinor || minor > kNewestMinor
             ? nullptr
             : &kLayouts.at(static_cast<std::size_t>(minor - kOldestMinor));
}

}  // namespace sweep::cpython
