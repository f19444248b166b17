#include "worker/train/npz.h"

#include <fmt/core.h>
#include <minizip/zip.h>

#include <algorithm>
#include <bit>

#include "worker/base/bytes.h"
#include "worker/base/files.h"
#include "worker/base/text.h"

namespace worker {
namespace {

using namespace std::string_view_literals;

std::string npy_header(const NpyArray& array) {
  constexpr std::string_view kMagicAndVersion = "\x93NUMPY\1\0"sv;
  constexpr std::size_t kAlignment = 64;
  std::string shape;
  for (const std::size_t size : array.shape) shape += fmt::format("{},", size);
  std::string fields = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({})}}",
                                   std::endian::native == std::endian::little ? '<' : '>', array.type, shape);
  // Two bytes of length come before the fields, and a line end after.
  fields.append(-(kMagicAndVersion.size() + 2 + fields.size() + 1) % kAlignment, ' ');
  fields += '\n';
  return fmt::format("{}{}{}{}", kMagicAndVersion, static_cast<char>(fields.size() & 0xffU),
                     static_cast<char>(fields.size() >> 8U), fields);
}

bool add_entry(zipFile archive, const NpyArray& array) {
  const auto write = [&](std::string_view bytes) {
    return zipWriteInFileInZip(archive, bytes.data(), static_cast<unsigned>(bytes.size())) == ZIP_OK;
  };
  // A fixed date, so that equal weights make equal files.
  const zip_fileinfo info{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  return zipOpenNewFileInZip(archive, (array.name + ".npy").c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                             0, 0) == ZIP_OK &&
         write(npy_header(array)) && write(array.bytes) && zipCloseFileInZip(archive) == ZIP_OK;
}

}  // namespace

NpyArray text_array(std::string name, const std::vector<std::string>& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, code_points(text).size());
  NpyArray array{std::move(name), fmt::format("U{}", width), {texts.size()}};
  for (const std::string& text : texts) {
    std::u32string codes = code_points(text);
    codes.resize(width);
    array.bytes += bytes_of(codes);
  }
  return array;
}

void write_npz(const std::filesystem::path& path, const std::vector<NpyArray>& arrays) {
  replace_file(path, [&](const std::filesystem::path& temporary) {
    zipFile archive = zipOpen64(temporary.c_str(), APPEND_STATUS_CREATE);
    if (archive == nullptr) return false;
    const bool written =
        std::ranges::all_of(arrays, [&](const NpyArray& array) { return add_entry(archive, array); });
    return zipClose(archive, nullptr) == ZIP_OK && written;
  });
}

}  // namespace worker
