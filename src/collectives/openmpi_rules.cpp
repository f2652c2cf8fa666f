#include "collectives/openmpi_rules.hpp"

#include <array>
#include <charconv>
#include <deque>

#include "collectives/registry.hpp"
#include "core/line_reader.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim::openmpi {
namespace {

constexpr int collective_ids = 22;
constexpr int most_rules = 20'000;
constexpr std::int64_t widest_fanout = 32;
constexpr std::string_view version_mark = "rule-file-version";

constexpr std::array<std::pair<Collective, int>, 14> ids{{{Collective::Allgather, 0},
                                                          {Collective::Allgatherv, 1},
                                                          {Collective::Allreduce, 2},
                                                          {Collective::Alltoall, 3},
                                                          {Collective::Alltoallv, 4},
                                                          {Collective::Barrier, 6},
                                                          {Collective::Bcast, 7},
                                                          {Collective::Exscan, 8},
                                                          {Collective::Gather, 9},
                                                          {Collective::Reduce, 11},
                                                          {Collective::ReduceScatter, 12},
                                                          {Collective::ReduceScatterBlock, 13},
                                                          {Collective::Scan, 14},
                                                          {Collective::Scatter, 15}}};

/// The words of a file, without its comments.
class Words {
 public:
  explicit Words(const std::filesystem::path& file) : lines_(file.string()) {}

  /// Empty at the end.
  std::string peek() {
    while (waiting_.empty()) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) return "";
      for (const std::string_view word : split_words(line->substr(0, line->find('#')))) waiting_.emplace_back(word);
      if (hint_.empty() && (waiting_.size() == 3 || waiting_.size() == 5))
        hint_ = fmt::format(". Line {} has {} numbers, where a rule has 4", lines_.line_number(), waiting_.size());
    }
    return waiting_.front();
  }

  /// As C reads it, so a leading 0 means octal.
  std::int64_t number(std::string_view what, std::int64_t most) {
    const std::string word = peek();
    if (word.empty()) fail(fmt::format("the file ends before {}; Open MPI would ignore all of it", what));
    waiting_.pop_front();
    const int base = word.starts_with("0x") ? 16 : word.starts_with('0') ? 8 : 10;
    std::int64_t value = 0;
    const char* last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + (base == 16 ? 2 : 0), last, value, base);
    if (error != std::errc() || end != last || value < 0)
      fail(fmt::format("{} is {}, but Open MPI takes only a whole number, with no unit or sign", what, quote(word)));
    if (value > most) fail(fmt::format("{} is {}, and can be at most {}", what, value, most));
    return value;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("{}:{}: {}{}", printable(lines_.name()), lines_.line_number(), cause, hint_);
  }

 private:
  LineReader lines_;
  std::deque<std::string> waiting_;
  /// Open MPI ignores line ends, so a rule of the wrong length shows only further on.
  std::string hint_;
};

class RulesReader {
 public:
  explicit RulesReader(const std::filesystem::path& file) : words_(file) {}

  RuleTable read() {
    if (words_.peek().starts_with(version_mark))
      words_.fail("this is Open MPI 5's form of the file, which 4.1 misreads. Remove this line, and any fifth numbers");
    RuleTable table;
    for (std::int64_t left = words_.number("the number of collectives", collective_ids); left > 0; --left) {
      const std::int64_t id = words_.number("a collective's id", collective_ids - 1);
      const auto known = std::ranges::find(ids, id, &std::pair<Collective, int>::second);
      if (known == ids.end()) words_.fail(fmt::format("Open MPI has no choice of algorithms for collective {}", id));
      if (table.contains(known->first)) words_.fail(fmt::format("{} is given twice", traits(known->first).name));
      table[known->first] = read_rank_bands(known->first);
    }
    if (!words_.peek().empty())
      words_.fail("Open MPI would not read this far: a count above it is too small, or a rule has too many numbers");
    return table;
  }

 private:
  std::vector<RankBand> read_rank_bands(Collective collective) {
    std::vector<RankBand> bands;
    for (std::int64_t left = words_.number("the number of communicator sizes", most_rules); left > 0; --left) {
      const int from = static_cast<int>(words_.number("a communicator size", RankBand::endless));
      if (!bands.empty() && from <= bands.back().from) words_.fail("communicator sizes must ascend");
      if (!bands.empty()) bands.back().below = from;
      bands.push_back({.from = from, .sizes = read_size_bands(collective)});
    }
    // The first also covers smaller communicators.
    if (!bands.empty()) bands.front().from = 0;
    return bands;
  }

  std::vector<SizeBand> read_size_bands(Collective collective) {
    std::vector<SizeBand> bands;
    for (std::int64_t left = words_.number("the number of message sizes", most_rules); left > 0; --left) {
      if (++rules_ > most_rules) words_.fail(fmt::format("there are more than the limit of {} rules", most_rules));
      const Bytes from(words_.number("a message size", SizeBand::endless.value()));
      if (bands.empty() && from != no_bytes)
        words_.fail("the first message size must be 0; Open MPI would ignore the whole file");
      if (!bands.empty() && from <= bands.back().from) words_.fail("message sizes must ascend");
      if (!bands.empty()) bands.back().below = from;
      bands.push_back({.from = from, .choice = read_choice_of(collective)});
    }
    std::erase_if(bands, [](const SizeBand& band) { return band.choice.algorithm == nullptr; });
    return bands;
  }

  /// No algorithm for 0, which leaves the choice to the library.
  Choice read_choice_of(Collective collective) {
    const std::int64_t number = words_.number("an algorithm's number", RankBand::endless);
    const std::int64_t fanout = words_.number("a fan-out", RankBand::endless);
    const Bytes segment(words_.number("a segment size", RankBand::endless));
    if (number == 0) return {};
    for (const Algorithm* algorithm : algorithms_for(collective)) {
      if (find_offer(*algorithm, collective)->openmpi_number != number) continue;
      Choice choice{algorithm, algorithm->defaults};
      if (algorithm->parameters.segment) choice.tuning.segment = segment;
      if (algorithm->parameters.fanout)
        choice.tuning.fanout = static_cast<int>(std::clamp<std::int64_t>(fanout, 1, widest_fanout));
      return choice;
    }
    words_.fail(fmt::format("Open MPI 4.1 has no {} algorithm {}; see 'collsim list algorithms --format markdown'",
                            traits(collective).name, number));
  }

  Words words_;
  int rules_ = 0;
};

/// In the words of a library's conditions.
std::string size_term(Collective collective) {
  // A scan is measured by one element from each rank, and benchmarks use 4-byte floats.
  if (collective == Collective::Scan || collective == Collective::Exscan) return "4 * ranks";
  const SizeMeasure measure = measure_of(collective);
  return measure == SizeMeasure::None ? "0" : measure == SizeMeasure::Total ? "total" : "bytes";
}

Setting rule_for(Collective collective, const RankBand& ranks, const SizeBand& sizes) {
  std::vector<std::string> tests{fmt::format("ranks >= {}", ranks.from)};
  if (ranks.below != RankBand::endless) tests.push_back(fmt::format("ranks < {}", ranks.below));
  if (sizes.from > no_bytes) tests.push_back(fmt::format("{} >= {}", size_term(collective), sizes.from.value()));
  if (sizes.below != SizeBand::endless)
    tests.push_back(fmt::format("{} < {}", size_term(collective), sizes.below.value()));
  Setting rule;
  rule.put("if", join(tests, " and "));
  rule.put("use", to_string(sizes.choice));
  return rule;
}

}  // namespace

std::optional<int> id_of(Collective collective, LibraryVersion version) {
  const auto known = std::ranges::find(ids, collective, &std::pair<Collective, int>::first);
  if (known == ids.end() || (has_old_ids(version) && collective == Collective::ReduceScatterBlock)) return std::nullopt;
  const bool is_shifted = collective == Collective::Scan || collective == Collective::Scatter;
  return known->second - (has_old_ids(version) && is_shifted ? 1 : 0);
}

SizeMeasure measure_of(Collective collective) {
  using enum Collective;
  switch (collective) {
    case Alltoallv:
    case Barrier:
    case Scan:
    case Exscan: return SizeMeasure::None;
    case Allgatherv: return SizeMeasure::Block;
    default: return traits(collective).blocked ? SizeMeasure::Total : SizeMeasure::Block;
  }
}

bool is_rules_file(const std::filesystem::path& file) {
  // A pipe can be read only once.
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing)) return false;
  const std::string first = Words(file).peek();
  return to_integer(first).has_value() || first.starts_with(version_mark);
}

RuleTable read_rules(const std::filesystem::path& file) { return RulesReader(file).read(); }

Library with_rules(const Library& base, const RuleTable& table, const std::string& name) {
  Setting source = base.source();
  source.put("name", name);
  source.remove("description");
  for (const Setting& section : base.source().at("rules").children) {
    const auto exceptions = table.find(section.key_as(parse_collective));
    if (exceptions == table.end()) continue;
    Setting rules{.kind = Setting::Kind::List};
    for (const RankBand& ranks : exceptions->second) {
      for (const SizeBand& sizes : ranks.sizes) rules.children.push_back(rule_for(exceptions->first, ranks, sizes));
    }
    for (const Setting* own : section.items()) rules.children.push_back(*own);
    source.assign("rules." + section.key, std::move(rules));
  }
  return {std::move(source), name, base.installation()};
}

}  // namespace collsim::openmpi
