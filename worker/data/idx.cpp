#include "worker/data/idx.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/gunzip.h"
#include "worker/data/table.h"

namespace worker {
namespace {

namespace fs = std::filesystem;

enum class IdxType : std::uint8_t {
  kUint8 = 8,
  kInt8 = 9,
  kInt16 = 11,
  kInt32 = 12,
  kFloat = 13,
  kDouble = 14
};

// Returns 0 for an unknown type code.
std::size_t bytes_per_value(IdxType type) {
  switch (type) {
    case IdxType::kUint8:
    case IdxType::kInt8:
      return 1;
    case IdxType::kInt16:
      return 2;
    case IdxType::kInt32:
    case IdxType::kFloat:
      return 4;
    case IdxType::kDouble:
      return 8;
  }
  return 0;
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

double to_number(IdxType type, std::uint64_t bits) {
  switch (type) {
    case IdxType::kInt8:
      return static_cast<std::int8_t>(bits);
    case IdxType::kInt16:
      return static_cast<std::int16_t>(bits);
    case IdxType::kInt32:
      return static_cast<std::int32_t>(bits);
    case IdxType::kFloat:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case IdxType::kDouble:
      return std::bit_cast<double>(bits);
    case IdxType::kUint8:
      break;
  }
  return static_cast<double>(bits);
}

// One IDX file. The constructor reads and checks only the header.
class IdxArray {
 public:
  IdxArray(const fs::path& path, std::string_view bytes) : name_(path), input_(bytes, name_) {
    const std::string magic = input_.read(4);
    if (magic.size() == 4) type_ = static_cast<IdxType>(magic[2]);
    if (magic.size() < 4 || magic[0] != 0 || magic[1] != 0 || magic[3] == 0 || bytes_per_value(type_) == 0) {
      throw InputError("{} is not an IDX file: it does not start with two zero bytes, a type and a rank",
                       name_);
    }
    rows_ = read_dimension();
    for (int left = static_cast<unsigned char>(magic[3]) - 1; left > 0; --left) {
      width_ *= read_dimension();
      if (width_ > kMaxInputs)
        throw InputError("{} has more than the limit of {} values per row", name_, kMaxInputs);
    }
    const std::size_t max_values = type_ == IdxType::kUint8 && width_ > 1 ? kMaxFileBytes : kMaxNumbers;
    if (rows_ * width_ > max_values) {
      throw InputError("{}: the header claims {} values; the limit is {}", name_, rows_ * width_, max_values);
    }
  }

  IdxType type() const { return type_; }
  std::size_t rows() const { return rows_; }
  std::size_t width() const { return width_; }

  std::string read_bytes() {
    const std::size_t expected = rows_ * width_ * bytes_per_value(type_);
    std::string bytes = input_.read(expected);
    if (bytes.size() < expected || !input_.read(1).empty()) {
      throw InputError("{} is {} than the {} rows its header claims. Copy or download it again", name_,
                       bytes.size() < expected ? "shorter" : "longer", rows_);
    }
    return bytes;
  }

  std::vector<double> read_numbers() {
    const std::string bytes = read_bytes();
    const std::size_t size = bytes_per_value(type_);
    std::vector<double> numbers(rows_ * width_);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = to_number(type_, big_endian({&bytes[i * size], size}));
      if (!std::isfinite(numbers[i])) {
        throw InputError("{}: row {} holds NaN or infinity. Replace or remove it", name_, i / width_ + 1);
      }
    }
    return numbers;
  }

 private:
  std::size_t read_dimension() {
    const std::string bytes = input_.read(4);
    if (bytes.size() < 4) throw InputError("{} ends inside its header. Copy or download it again", name_);
    if (big_endian(bytes) == 0) throw InputError("{} holds no data: a dimension is 0", name_);
    return big_endian(bytes);
  }

  std::string name_;
  Gunzip input_;
  IdxType type_ = IdxType::kUint8;
  std::size_t rows_ = 0;
  std::size_t width_ = 1;
};

fs::path find_one(const fs::path& folder, const std::set<std::string>& names, std::string_view role) {
  const auto mentions = [](const std::string& name, std::string_view word) {
    return fold_case(name).find(word) != std::string::npos;
  };
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const bool unpacked_too = name.ends_with(".gz") && names.contains(name.substr(0, name.size() - 3));
    if (mentions(name, role) && !unpacked_too) found.push_back(name);
  }
  const auto prefer = [&](std::string_view word) {
    const auto lacks = [&](const std::string& name) { return !mentions(name, word); };
    if (!std::ranges::all_of(found, lacks)) std::erase_if(found, lacks);
  };
  prefer("train");
  prefer("idx");
  if (found.empty()) {
    throw InputError(
        "the folder {} has no IDX file with '{}' in its name, like train-images-idx3-ubyte.gz and "
        "train-labels-idx1-ubyte.gz. For CSV, name the file itself",
        folder.string(), role);
  }
  if (found.size() > 1) {
    throw InputError("the folder {} has several {} files: {}. Give each data set a folder of its own",
                     folder.string(), role, quoted_list(found));
  }
  return folder / found.front();
}

}  // namespace

IdxFiles find_idx_files(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::string name = entry->path().filename();
    if (!name.starts_with('.')) names.insert(std::move(name));
  }
  if (error) throw InputError("cannot read the folder {}: {}", folder.string(), error.message());
  return {find_one(folder, names, "images"), find_one(folder, names, "labels")};
}

SharedBytes read_idx(const IdxFiles& files, std::string_view images, std::string_view labels, Task task) {
  IdxArray image_array(files.images, images);
  IdxArray label_array(files.labels, labels);
  if (label_array.width() != 1) {
    throw InputError("{} has {} values per row; labels need one", files.labels.string(), label_array.width());
  }
  if (image_array.rows() != label_array.rows()) {
    throw InputError("{} has {} rows but {} has {}. They must come from one data set", files.images.string(),
                     image_array.rows(), files.labels.string(), label_array.rows());
  }

  std::vector<double> targets = label_array.read_numbers();
  const bool whole_labels = label_array.type() < IdxType::kFloat;
  const bool as_classes = task == Task::kAuto ? whole_labels : task == Task::kClassification;
  Table table{.width = image_array.width(), .target = numeric_target(targets, as_classes, files.labels)};
  table.target.name = "label";
  table.targets = targets;

  std::string pixels;
  std::vector<double> numbers;
  if (image_array.type() == IdxType::kUint8) {
    pixels = image_array.read_bytes();
    table.pixels = {reinterpret_cast<const std::uint8_t*>(pixels.data()), pixels.size()};
  } else {
    numbers = image_array.read_numbers();
    table.numbers = numbers;
  }
  return pack(table);
}

}  // namespace worker
