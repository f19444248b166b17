#include "worker/data/load.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "orchestrator/base/text.h"
#include "worker/base/bytes.h"
#include "worker/base/error.h"
#include "worker/base/files.h"
#include "worker/base/hash.h"
#include "worker/base/random.h"
#include "worker/base/text.h"
#include "worker/data/cache.h"
#include "worker/data/csv.h"
#include "worker/data/generated.h"
#include "worker/data/idx.h"

namespace worker {
namespace {

namespace fs = std::filesystem;

// Increase this when the packed format changes, or when a file would be parsed differently than before.
constexpr std::size_t kTableFormat = 1;
constexpr double kDefaultValidationFraction = 0.2;
constexpr std::string_view kFashionMnist = "fashion-mnist";

struct SplitSizes {
  std::size_t train;
  std::size_t validation;
};

// The files of a data set, and the function that parses their contents.
struct DataSource {
  std::vector<fs::path> files;
  std::function<SharedBytes(std::vector<std::string>& contents)> parse;
};

struct ParsedTable {
  SharedBytes table;
  std::string key;
};

std::size_t to_rows(double size, std::size_t rows) {
  if (size >= 1 || size == 0) return static_cast<std::size_t>(size);
  return std::max<std::size_t>(std::lround(size * static_cast<double>(rows)), 1);
}

SplitSizes file_sizes(const DataSpec& spec, std::size_t rows) {
  const auto rest = [&](std::size_t taken) { return taken < rows ? rows - taken : 1; };
  std::size_t validation = to_rows(spec.validation_size.value_or(kDefaultValidationFraction), rows);
  const std::size_t train = spec.train_size ? to_rows(*spec.train_size, rows) : rest(validation);
  // Two fractions that add up to 1 may both have been rounded up.
  const bool fractions_fit = spec.train_size.value_or(1) + spec.validation_size.value_or(1) <= 1;
  if (validation > 0 && (!spec.validation_size || fractions_fit))
    validation = std::min(validation, rest(train));
  if (train + validation > rows) {
    throw InputError(
        "{} has {} rows, too few for {} to train on and {} to validate. "
        "Lower --train_size or --validation_size",
        spec.source, rows, train, validation);
  }
  return {train, validation};
}

// Validation comes first, so that it stays the same rows when --train_size is swept.
Split make_split(const std::vector<std::uint32_t>& order, SplitSizes sizes) {
  const std::span<const std::uint32_t> rows(order);
  const auto validation = rows.first(sizes.validation);
  const auto train = rows.subspan(sizes.validation, sizes.train);
  return {{train.begin(), train.end()}, {validation.begin(), validation.end()}};
}

std::vector<std::uint32_t> row_numbers(std::size_t rows) {
  std::vector<std::uint32_t> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string identity(const std::string& table_key, const DataSpec& spec, SplitSizes sizes) {
  return fmt::format("{} {} {} {}", table_key, spec.seed, sizes.train, sizes.validation);
}

void check_no_csv_flags(const DataSpec& spec) {
  if (spec.csv == CsvSpec{}) return;
  throw InputError(
      "--target, --ignore, --categorical, --decimal, --encoding, --header and --drop_incomplete "
      "are for CSV files. Leave them out for {}",
      spec.source);
}

DataSource find_source(const DataSpec& spec) {
  const std::string roots = nonempty_variable("XDG_DATA_DIRS").value_or("") + ":/usr/local/share:/usr/share";
  const fs::path path = spec.source == kFashionMnist ? find_fashion_mnist(roots) : fs::path(spec.source);
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (status.type() == fs::file_type::not_found) {
    std::vector<std::string> names(kGeneratedSets.begin(), kGeneratedSets.end());
    names.emplace_back(kFashionMnist);
    const auto guess = closest_match(spec.source, names);
    throw InputError(
        "--data: there is no file or folder {} (looking from {}). {}", spec.source,
        fs::current_path(ignored).string(),
        guess ? fmt::format("Did you mean {}?", *guess) : "The built-in sets are " + quoted_list(names));
  }
  if (spec.features) throw InputError("--features is for generated sets. Leave it out for {}", spec.source);
  if (!fs::is_directory(status)) {
    return {{path}, [&spec](std::vector<std::string>& contents) {
              return read_csv(spec.source, std::move(contents[0]), spec.csv, spec.task);
            }};
  }
  const IdxFiles files = find_idx_files(path);
  check_no_csv_flags(spec);
  return {{files.images, files.labels}, [files, &spec](std::vector<std::string>& contents) {
            return read_idx(files, contents[0], contents[1], spec.task);
          }};
}

// Computes the cache key from the options and the files' contents, because a quick rewrite may leave a file's
// time and size unchanged. Also stores the contents in `contents`, unless that is null.
std::string compute_cache_key(const DataSource& source, const DataSpec& spec,
                              std::vector<std::string>* contents) {
  ByteWriter key;
  key.write_size(kTableFormat);
  key.write_size(static_cast<std::size_t>(spec.task));
  key.write_size(static_cast<std::size_t>(spec.csv.decimal));
  key.write_size(spec.csv.header ? 1 : 0);
  key.write_size(spec.csv.drop_incomplete ? 1 : 0);
  key.write_block(spec.csv.target);
  key.write_block(spec.csv.encoding);
  key.write_strings(spec.csv.ignore);
  key.write_strings(spec.csv.categorical);
  for (const fs::path& file : source.files) {
    Hasher digest;
    if (contents != nullptr) contents->emplace_back();
    read_chunks(file, kMaxFileBytes, [&](std::string_view chunk) {
      digest.add(chunk);
      if (contents != nullptr) contents->back() += chunk;
    });
    key.write_block(digest.hex());
  }
  return Hasher().add(key.take()).hex();
}

ParsedTable parse_or_load_cached(const DataSource& source, const DataSpec& spec,
                                 const std::optional<fs::path>& cache_folder) {
  if (cache_folder) {
    const std::string key = compute_cache_key(source, spec, nullptr);
    if (const auto found = Cache(*cache_folder).find(key)) return {*found, key};
  }
  // Compute the key again from the bytes that will be parsed, in case the file has just changed.
  std::vector<std::string> contents;
  const std::string key = compute_cache_key(source, spec, &contents);
  const auto parse = [&] { return source.parse(contents); };
  return {cache_folder ? Cache(*cache_folder).find_or_make(key, parse) : parse(), key};
}

Dataset load_generated(const DataSpec& spec) {
  check_no_csv_flags(spec);
  const SplitSizes sizes{to_rows(spec.train_size.value_or(1 - kDefaultValidationFraction), kGeneratedRows),
                         to_rows(spec.validation_size.value_or(kDefaultValidationFraction), kGeneratedRows)};
  Table table = unpack(generate(spec, sizes.train + sizes.validation));
  Split split = make_split(row_numbers(table.rows()), sizes);
  const std::string key = fmt::format("{} {}", spec.source, table.width);
  return {std::move(table), std::move(split), identity(key, spec, sizes)};
}

}  // namespace

fs::path find_fashion_mnist(const std::string& roots) {
  std::error_code ignored;
  for (const std::string_view root : sweep::split(roots, ':')) {
    fs::path folder = fs::path(root) / "datasets" / kFashionMnist;
    if (folder.is_absolute() && fs::is_directory(folder, ignored)) return folder;
  }
  throw EnvironmentError(
      "Fashion-MNIST is not installed. Run 'sudo apt-get install dataset-fashion-mnist', pass a folder "
      "with its IDX files (--data=./FOLDER), or try --data=spirals, which needs no files");
}

Dataset load_dataset(const DataSpec& spec, const std::optional<fs::path>& cache_folder) {
  if (std::ranges::count(kGeneratedSets, spec.source) > 0) return load_generated(spec);

  const ParsedTable parsed = parse_or_load_cached(find_source(spec), spec, cache_folder);
  Table table = unpack(parsed.table);
  if (table.target.categories.size() == 1) {
    throw InputError("{}: every row's {} is {}, so there is nothing to learn", spec.source,
                     in_quotes(table.target.name), in_quotes(table.target.categories.front()));
  }
  const SplitSizes sizes = file_sizes(spec, table.rows());
  std::vector<std::uint32_t> order = row_numbers(table.rows());
  RandomStream(spec.seed, StreamId::kSplit).shuffle(order);
  return {std::move(table), make_split(order, sizes), identity(parsed.key, spec, sizes)};
}

}  // namespace worker
