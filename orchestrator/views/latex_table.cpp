#include <fmt/format.h>

#include <map>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/views/text_table.h"

namespace sweep {
namespace {

// Braces keep a character from joining a ligature, or from being read as an option of the \\ before it.
const std::map<char32_t, std::string_view> kLatexCharacters = {{'\\', R"(\textbackslash{})"},
                                                               {'{', R"(\{)"},
                                                               {'}', R"(\})"},
                                                               {'$', R"(\$)"},
                                                               {'&', R"(\&)"},
                                                               {'#', R"(\#)"},
                                                               {'_', R"(\_)"},
                                                               {'%', R"(\%)"},
                                                               {'^', R"(\^{})"},
                                                               {'~', R"(\~{})"},
                                                               {'<', R"(\textless{})"},
                                                               {'>', R"(\textgreater{})"},
                                                               {'|', R"(\textbar{})"},
                                                               {'"', R"(\texttt{\char34})"},
                                                               {'`', R"(\`{})"},
                                                               {'[', "{[}"},
                                                               {'*', "{*}"},
                                                               {U'±', R"($\pm$)"},
                                                               {U'×', R"($\times$)"},
                                                               {U'µ', R"($\mu$)"},
                                                               {U'²', "$^2$"},
                                                               {U'≤', R"($\leq$)"},
                                                               {U'≥', R"($\geq$)"},
                                                               {U'Δ', R"($\Delta$)"},
                                                               {U'–', "{--}"}};

// LaTeX's default fonts have these, with no package.
bool is_basic_latin_letter(char32_t code) {
  constexpr std::u32string_view kMissing = U"ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
  return code >= U'À' && code <= U'ſ' && kMissing.find(code) == std::u32string_view::npos;
}

std::string latex_character(char32_t code, std::string_view bytes) {
  static const std::vector<std::string_view> kGreek = split(
      "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma "
      "sigma tau "
      "upsilon phi chi psi omega",
      ' ');
  if (const auto known = kLatexCharacters.find(code); known != kLatexCharacters.end())
    return std::string(known->second);
  if (code >= U'α' && code <= U'ω') return fmt::format("$\\{}$", kGreek[code - U'α']);
  if (code < 0x80 || is_basic_latin_letter(code)) return std::string(bytes);
  // XeLaTeX and LuaLaTeX take any character, but pdfLaTeX would stop.
  return fmt::format(R"({{\ifdefined\Umathcode {}\else[U+{:04X}]\fi}})", bytes,
                     static_cast<std::uint32_t>(code));
}

std::string latex_text(std::string_view text) {
  constexpr std::string_view kLigatures = "-',";
  std::string escaped;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    escaped += latex_character(code, text.substr(0, size));
    if (text.size() > 1 && text[0] == text[1] && kLigatures.find(text[0]) != std::string_view::npos)
      escaped += "{}";
    text.remove_prefix(size);
  }
  return escaped;
}

// For math mode.
std::string latex_number(std::string_view number) {
  const std::size_t mark = number.find_first_of("eE");
  const auto exponent = mark == std::string_view::npos ? std::nullopt : parse_real(number.substr(mark + 1));
  if (!exponent) return std::string(number);
  return fmt::format(R"({} \times 10^{{{}}})", number.substr(0, mark), *exponent);
}

std::string latex_cell(std::string_view cell, bool is_in_text_column) {
  if (cell == "-") return "--";
  // Among texts, "1e5" may be a name or a hash, but not with a sign in its exponent.
  const bool may_be_name = is_in_text_column && cell.find_first_of("+-") == std::string_view::npos;
  if (may_be_name || !is_numeric_cell(cell) || cell.find_first_of("nN") != std::string_view::npos)
    return latex_text(cell);
  if (const std::size_t sign = cell.find(kPlusMinus); sign != std::string_view::npos) {
    return fmt::format(R"(${} \pm {}$)", latex_number(cell.substr(0, sign)),
                       latex_number(cell.substr(sign + kPlusMinus.size())));
  }
  return cell.find_first_of("-eE") == std::string_view::npos ? std::string(cell)
                                                             : "$" + latex_number(cell) + "$";
}

// A `tabular` that needs no package.
class LatexTable : public TextTable {
 public:
  explicit LatexTable(std::FILE* out) : out_(out) {}

 private:
  void print_head(const std::vector<Column>& columns, const std::vector<Cells>&) override {
    columns_ = columns;
    std::string alignments;
    Cells titles;
    for (const Column& column : columns) {
      alignments += column.is_text ? 'l' : 'r';
      titles.push_back(latex_text(column.title));
    }
    fmt::print(out_, "\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline\n",
               columns.empty() ? "l" : alignments, join(titles, " & "));
  }

  void print_row(const Cells& cells) override {
    Cells written;
    for (const std::string& cell : cells)
      written.push_back(latex_cell(cell, columns_[written.size()].is_text));
    fmt::print(out_, "{} \\\\\n", join(written, " & "));
  }

  void print_foot() override { fmt::print(out_, "\\hline\n\\end{{tabular}}\n"); }

  std::FILE* out_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<RowSink> make_latex_table(std::FILE* out) {
  return std::make_unique<LatexTable>(out);
}

}  // namespace sweep
