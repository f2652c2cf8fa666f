#include "measurements/pairs/mpigraph.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/columns/cells.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr double largest_mpigraph_rate = 1e9;

/// From `host:rank`.
std::string host_of_label(std::string_view label) { return printable(label.substr(0, label.rfind(':'))); }

}  // namespace

bool MpiGraph::read(std::string_view line, const LineReader& lines, PairRuns& into) {
  const std::string_view text = bare_text(line);
  if (!text.starts_with("Send") && (!was_found() || !contains(text, "to"))) return false;
  const char delimiter = contains(line, "\t") && !contains(line, ";") ? white_space : delimiter_of(line);
  Cells cells = split_cells(line, delimiter);
  if (cells.size() < 3) return false;
  if (cells[0] == "Send" && contains(cells[1], ":")) {
    finish(lines);
    hosts_.resize(cells.size() - 1);
    std::transform(cells.begin() + 1, cells.end(), hosts_.begin(), host_of_label);
    rows_ = 0;
    return true;
  }
  if (cells[1] == "to") {
    cells.erase(cells.begin() + 1);
  } else if (!cells[0].ends_with(" to")) {
    return false;
  }
  if (cells.size() != hosts_.size() + 1)
    lines.fail("the row has {} where mpiGraph's header has {}", counted(std::ssize(cells) - 1, "value"),
               counted(std::ssize(hosts_), "host"));
  ++rows_;
  for (std::size_t nth = 0; nth < hosts_.size(); ++nth) {
    // Every value has three decimals.
    const std::string& cell = cells[nth + 1];
    const double rate =
        read_decimal(cell, cell.find_last_of(".,") == cell.rfind(',') ? DecimalMark::Comma : DecimalMark::Point)
            .value_or(-1);
    if (rate < 0 || rate > largest_mpigraph_rate) lines.fail("{} is not a bandwidth in range", quote(cell));
    into.add({.source = host_of_label(cells[0]), .target = hosts_[nth]}, {.bandwidth = Rate(rate * MiB.real())});
  }
  into.directions = Directions::OneWay;
  into.shares_links = true;
  return true;
}

void MpiGraph::finish(const LineReader& lines) const {
  if (rows_ < hosts_.size())
    throw InputError("{}: mpiGraph's matrix has {} of {}. Is it cut off?", lines.name(), rows_,
                     counted(std::ssize(hosts_), "row"));
}

}  // namespace collsim
