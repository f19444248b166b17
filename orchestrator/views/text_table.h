#pragma once

// Tables for people: in a terminal, in Markdown and in LaTeX.

#include "orchestrator/views/table.h"

namespace sweep {

// Buffers the first rows to lay out the columns, then prints each further row as it comes.
class TextTable : public RowSink {
 public:
  void begin(const std::vector<std::string>& titles) final;
  void add(const std::vector<Value>& row) final;
  void end() final;

 protected:
  struct Column {
    std::string title;     // printable
    bool is_text = false;  // otherwise it holds only numbers and gaps
  };
  using Cells = std::vector<std::string>;  // printable

  virtual void print_head(const std::vector<Column>& columns, const std::vector<Cells>& first_rows) = 0;
  virtual void print_row(const Cells& cells) = 0;
  virtual void print_foot() = 0;

 private:
  void print_buffered();

  std::vector<Column> columns_;
  std::vector<Cells> buffered_rows_;
  bool has_begun_printing_ = false;
};

// Whether a cell is a number, or a mean with its spread.
bool is_numeric_cell(std::string_view cell);

std::unique_ptr<RowSink> make_aligned_table(std::FILE* out, ColumnPriorities priorities);
std::unique_ptr<RowSink> make_markdown_table(std::FILE* out);
std::unique_ptr<RowSink> make_latex_table(std::FILE* out);

}  // namespace sweep
