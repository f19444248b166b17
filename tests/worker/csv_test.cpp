#include "worker/data/csv.h"

#include <gtest/gtest.h>

#include "worker/base/random.h"
#include "worker/base/text.h"
#include "worker/data/csv_number.h"
#include "worker/data/table.h"
#include "worker/support.h"

namespace worker::test {
namespace {

using namespace std::string_literals;
using Numbers = std::vector<double>;

constexpr const char* kClean =
    "size,town,price,kind\n"
    "1.5,Köln,1200.25,flat\n"
    "-2,New York,30,house\n"
    "0.25,Köln,4500,flat\n";

Table read(const std::string& text, const CsvSpec& spec = {"kind"}, Task task = Task::kAuto) {
  return unpack(read_csv("data.csv", text, spec, task));
}

std::string read_error(const std::string& text, const CsvSpec& spec = {"kind"}, Task task = Task::kAuto) {
  return error_message([&] { read(text, spec, task); });
}

Numbers copy(std::span<const double> values) {
  return {values.begin(), values.end()};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string bytes;
  for (const char32_t code : code_points(text)) {
    const auto high = static_cast<char>(code >> 8U);
    const auto low = static_cast<char>(code);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

void expect_the_clean_table(const Table& table) {
  ASSERT_EQ(table.columns.size(), 3U);
  EXPECT_EQ(table.columns[1].categories, (Words{"Köln", "New York"}));
  EXPECT_EQ(copy(table.numbers), (Numbers{1.5, 0, 1200.25, -2, 1, 30, 0.25, 0, 4500}));
  EXPECT_EQ(table.target.categories, (Words{"flat", "house"}));
  EXPECT_EQ(copy(table.targets), (Numbers{0, 1, 0}));
}

TEST(Csv, CommonVariantsGiveTheSameTable) {
  const std::string clean = kClean;
  const std::string semicolons = replaced(clean, ",", ";");
  const std::string body = clean.substr(clean.find('\n') + 1);
  const std::vector<std::pair<const char*, std::string>> forms{
      {"clean", clean},
      {"semicolons", semicolons},
      {"tabs", replaced(clean, ",", "\t")},
      {"bars", replaced(clean, ",", "|")},
      {"decimal commas", replaced(semicolons, ".", ",")},
      {"thousands points",
       replaced(replaced(replaced(semicolons, ".", ","), "1200", "1.200"), "4500", "4.500")},
      {"thousands commas", replaced(replaced(clean, "1200.25", "\"1,200.25\""), "4500", "\"4,500\"")},
      {"byte-order mark", "\xef\xbb\xbf" + clean},
      {"UTF-16LE", utf16("\ufeff" + replaced(clean, "\n", "\r\n"), false)},
      {"UTF-16BE", utf16("\ufeff" + clean, true)},
      {"UTF-16 with no mark", utf16(clean, false)},
      {"Windows-1252", replaced(clean, "ö", "\xf6")},
      {"separate accents", replaced(clean, "1.5,Köln", "1.5,Ko\u0308ln")},
      {"no-break space", replaced(clean, " ", "\u00a0")},
      {"another letter case", replaced(replaced(clean, "4500,flat", "4500,Flat."), "kind", "KIND")},
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"no last line end", clean.substr(0, clean.size() - 1)},
      {"empty rows", replaced(clean, "\n", "\n\n  \n,,,\n")},
      {"spaces", replaced(clean, ",", " , ")},
      {"quotes", replaced(clean, "New York", "\"New\nYork\"")},
      {"trailing separators", replaced(clean, "\n", ",\n")},
      {"title", "Homes, by 5\" maps\n\n" + clean},
      {"export details", "Target:,kind,,\nRows:,3,,\n,,,\n" + clean},
      {"group names", "Home,Home,Sale,Sale\n" + clean},
      {"units row", "size,town,price,kind\nm²,-,EUR,-\n" + body},
      {"repeated header", replaced(clean, "house\n", "house\nsize,town,price,kind\n")},
      {"sep line", "sep=:\r\n" + replaced(clean, ",", ":")},
      {"pandas index",
       ",size,town,price,kind\n7,1.5,Köln,1200.25,flat\n3,-2,New York,30,house\n"
       "4,0.25,Köln,4500,flat\n"},
      {"counter",
       "Id,size,town,price,kind\n1,1.5,Köln,1200.25,flat\n2,-2,New York,30,house\n"
       "3,0.25,Köln,4500,flat\n"},
      {"code fence", "```csv\n" + clean + "```\n"},
      {"gzip", gzip(clean)},
  };
  for (const auto& [name, text] : forms) {
    SCOPED_TRACE(name);
    EXPECT_EQ(error_message([&form = text] { expect_the_clean_table(read(form)); }), "accepted");
  }
}

TEST(Csv, ErrorsGiveTheLocationAndAFix) {
  const std::string clean = kClean;
  const std::vector<std::pair<std::string, Words>> cases{
      {"", {"data.csv is empty"}},
      {"size,kind\n", {"no rows of data"}},
      {"kind\nflat\n", {"only one column"}},
      {replaced(clean, ",30,", ",,"), {"data.csv: row 3, column 'price'", "empty", "--drop_incomplete"}},
      {replaced(replaced(clean, ",30,", ",N/A,"), "\n", "\r\n\r\n"), {"row 5, column 'price'", "'N/A'"}},
      {replaced(clean, "house", "?"), {"row 3, column 'kind'", "missing"}},
      {replaced(clean, ",30,", ",thirty,"), {"row 3, column 'price'", "--categorical='price'"}},
      {replaced(clean, ",30,", ",1e999,"), {"row 3, column 'price'", "finite"}},
      {replaced(clean, ",30,", ",30k,"), {"row 3, column 'price'", "different unit"}},
      {replaced(clean, ",30,", ",\"30,5\","), {"row 3, column 'price'", "different decimal mark", "row 2"}},
      {replaced(clean, ",30,", ",30,5,"), {"row 3 has 5 cells", "double quotes"}},
      {clean + "Source: a survey\n", {"row 5 has 1 cell", "delete it"}},
      {replaced(clean, "New", "\"New"), {"row 3, column 2", "not closed"}},
      {"n;kind\n1,234;a\n5;b\n", {"row 2, column 'n'", "1234", "1.234", "--decimal"}},
      {"n;kind\n1.234;a\n5;b\n", {"row 2, column 'n'", "--decimal"}},
      {"kind,n,kind\na,1,a\n", {"columns 1 and 3", "Rename"}},
      {"n,,kind\n1,2,a\n", {"column 2 has values but no name"}},
      {replaced(clean, "kind", "kinds"), {"Did you mean 'kinds'?"}},
      {"1.5,2,a\n2.5,3,b\n", {"--header=False"}},
      {"PK\3\4....", {"spreadsheet", "CSV"}},
      {std::string(100, '\0'), {"not a text file"}},
      {"n,kind\n1,\x81\n", {"line 2", "--encoding"}},
      {gzip(clean).substr(0, 40), {"damaged or truncated"}},
      {"n,kind\n" + std::string((1U << 20U) + 1, 'x'), {"line 2", "1 MiB"}},
      {"kind" + std::string(20'000, ','), {"20000 columns"}},
  };
  for (const auto& [text, parts] : cases) {
    const std::string message = read_error(text);
    for (const std::string& part : parts) EXPECT_TRUE(contains(message, part));
  }
}

TEST(Csv, ARowOfDataIsNeverTakenForTheHeader) {
  EXPECT_TRUE(contains(read_error(kClean, {"house"}), "no column 'house'"));
  EXPECT_TRUE(contains(read_error("1.5,2,3\n2.5,3,1\n", {"3"}), "--header=False"));
  EXPECT_TRUE(contains(read_error(kClean, {}), "--target=NAME. The columns are 'size', 'town'"));
  EXPECT_EQ(read("0,1,2\n1.5,2,3\n2.5,3,1\n", {"2"}).rows(), 2U);
}

TEST(Csv, FlagsResolveAmbiguousFiles) {
  const std::string ambiguous = "n;kind\n1,234;a\n5;b\n";
  EXPECT_EQ(read(ambiguous, {.target = "kind", .decimal = DecimalMark::kPoint}).numbers[0], 1234);
  EXPECT_EQ(read(ambiguous, {.target = "kind", .decimal = DecimalMark::kComma}).numbers[0], 1.234);
  EXPECT_EQ(read("n;m;kind\n1,234;0,5;a\n").numbers[0], 1.234);
  EXPECT_EQ(copy(read("1.5,a\n2.5,b\n", {.target = "2", .header = false}).numbers), (Numbers{1.5, 2.5}));
  EXPECT_EQ(read(kClean, {.target = "kind", .ignore = {"town", "PRICE"}}).width, 1U);
  EXPECT_EQ(read("n,kind\n1,\xc4\xe0\n", {.target = "kind", .encoding = "Windows-1251"}).target.categories,
            Words{"Да"});
  EXPECT_EQ(
      read("gene,kind\nAa,x\naa,y\n", {.target = "kind", .categorical = {"gene"}}).columns[0].categories,
      (Words{"Aa", "aa"}));

  const Table complete = read("n,kind\n1,a\nNA,c\n3,b\n4,\n", {.target = "kind", .drop_incomplete = true});
  EXPECT_EQ(copy(complete.numbers), (Numbers{1, 3}));
  EXPECT_EQ(complete.target.categories, (Words{"a", "b"}));
  EXPECT_TRUE(contains(complete.notes.at(0), "2 of 4 rows"));
}

TEST(Csv, GuessesAreReportedInNotes) {
  EXPECT_EQ(read(kClean).notes, Words{});
  EXPECT_TRUE(contains(read("Title\nn,kind\n1,a\n").notes.at(0), "starts at row 2"));
  EXPECT_TRUE(contains(read("n,kind\n1,a\n2,A\n").notes.at(0), "'A' is read as 'a'"));
  EXPECT_TRUE(contains(read("n,kind\n1st,a\n2nd,b\n").notes.at(0), "read as categories"));
  EXPECT_TRUE(contains(read("n,kind\n1,\xe9\n").notes.at(0), "Windows-1252"));
}

TEST(Csv, TheTargetDecidesTheTask) {
  const std::string numbered = "n,kind\n1,10\n2,2\n3,10.0\n";
  EXPECT_EQ(read(numbered).target.categories, (Words{"2", "10"}));
  EXPECT_EQ(copy(read(numbered).targets), (Numbers{1, 0, 1}));
  EXPECT_EQ(copy(read(numbered, {"kind"}, Task::kRegression).targets), (Numbers{10, 2, 10}));
  EXPECT_EQ(read("n,kind\n1,+\n2,-\n").target.categories, (Words{"+", "-"}));
  EXPECT_EQ(read(kClean, {"price"}).target.categories, Words{});
  EXPECT_TRUE(contains(read_error(kClean, {"kind"}, Task::kRegression), "needs numbers"));
}

TEST(Csv, NamesAreNotCategories) {
  std::string text = "name,kind\n";
  for (int row = 1; row <= 1001; ++row) {
    text += "person " + std::to_string(row) + ",a\n";
    if (row == 30) {
      EXPECT_TRUE(contains(read_error(text), "--ignore='name', or --categorical='name'"));
    }
  }
  EXPECT_TRUE(contains(read_error(text, {.target = "kind", .categorical = {"name"}}), "over 1000"));
}

TEST(Csv, DamagedFilesAreReadOrRejected) {
  const std::string pool = ",;\t\"\n\r\0-.(e$\xff\xc3 1"s;
  RandomStream random(0, StreamId::kRows);
  int accepted = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = kClean;
    for (int edit = 0; edit <= round % 4; ++edit)
      text[random.next() % text.size()] = pool[random.next() % pool.size()];
    const std::string message = error_message([&] {
      const Table table = read(text);
      EXPECT_EQ(table.numbers.size(), table.rows() * table.width);
      ++accepted;
    });
    EXPECT_EQ(printable(message), message);
  }
  EXPECT_GT(accepted, 20);
  EXPECT_LT(accepted, 280);
}

TEST(CsvNumber, ReadsCommonNumberFormats) {
  const std::vector<std::pair<const char*, double>> cases{{"+1.5e-3", 0.0015},
                                                          {".5", 0.5},
                                                          {"5.", 5},
                                                          {"1,234,567.5", 1234567.5},
                                                          {"12,34,567", 1234567},
                                                          {"1'234.5", 1234.5},
                                                          {"1\u202f234", 1234},
                                                          {"(12.5)", -12.5},
                                                          {"12.5-", -12.5},
                                                          {"\u221212", -12},
                                                          {"-$1,200", -1200},
                                                          {"45%", 45},
                                                          {"70 m2", 70},
                                                          {"１２．５", 12.5}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(read_number(normalise_text(text)).with_point, value) << text;
  for (const char* text : {"", "-", "$", "A11", "inf", "1.2.3", "1,23,4", "12 34", "2024-01-05", "05.01.2024",
                           "1/2", "10:30", "--1", "(-1)", "0x10", "3+"}) {
    EXPECT_FALSE(read_number(text).is_valid()) << text;
  }
}

}  // namespace
}  // namespace worker::test
