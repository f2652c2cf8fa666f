#include "measurements/profile.hpp"

#include <cmath>
#include <pugixml.hpp>

#include "core/line_reader.hpp"
#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr Bytes largest_ipm_log = GiB;

void add_rank(ProfileTotals& totals, double all_seconds, double in_mpi) {
  const Seconds computation(std::max(0.0, all_seconds - in_mpi));
  ++totals.ranks;
  totals.computation += computation;
  totals.longest_computation = std::max(totals.longest_computation, computation);
}

class MpipReader {
 public:
  explicit MpipReader(LineReader& lines) : lines_(lines) {}

  ProfileTotals read() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (contains(*line, "End of Report")) return finish();
      words_ = split_words(*line);
      if (trim(*line).starts_with("@---")) {
        section_ = *line;
      } else if (words_.size() > 2 && to_real(words_[1])) {
        read_row();
      }
    }
    lines_.fail("the report is cut short: it has no line 'End of Report'");
  }

 private:
  [[nodiscard]] double number(std::size_t column) const {
    const std::optional<double> value = column < words_.size() ? to_real(words_[column]) : std::nullopt;
    if (!value || *value < 0) lines_.fail("expected a number in column {}", column + 1);
    return *value;
  }

  void read_row() {
    const std::string name(words_.front());
    const bool is_sum = words_[2] == "*";
    if (contains(section_, "MPI Time (seconds)") && name != "*") add_rank(totals_, number(1), number(2));
    if (contains(section_, "Task Time Statistics")) task_times_[name] = {number(1), number(2)};
    if (contains(section_, "Callsite Time statistics") && is_sum) totals_.calls[name].count += number(3);
    if (contains(section_, "Callsite Message Sent") && is_sum) totals_.calls[name].bytes += number(7);
    if (contains(section_, "Aggregate Time") && name == "Barrier" && words_.size() > 6)
      top_sites_[name].count += number(5);
    if (!contains(section_, "Aggregate Sent Message Size")) return;
    top_sites_[name].count += number(2);
    top_sites_[name].bytes += number(3);
  }

  ProfileTotals finish() {
    if (const auto [all, in_mpi] = task_times_["Mean"]; totals_.ranks == 0 && all > 0) {
      totals_.ranks =
          static_cast<int>(std::clamp<double>(std::round(task_times_["Aggregate"].first / all), 0, max_ranks));
      totals_.longest_computation = Seconds(std::max(0.0, all - in_mpi));
      totals_.computation = totals_.longest_computation * totals_.ranks;
    }
    if (totals_.calls.empty()) {
      totals_.calls = top_sites_;
      totals_.gaps.emplace_back(
          "A concise report has counts only for its top twenty call sites, so other calls are missing.");
    }
    return totals_;
  }

  LineReader& lines_;
  std::string section_;
  std::vector<std::string_view> words_;
  ProfileTotals totals_;
  /// Of a concise report: the program's time and the time in MPI, by statistic.
  std::map<std::string, std::pair<double, double>> task_times_;
  std::map<std::string, ProfileTotals::Calls> top_sites_;
};

ProfileTotals read_ipm(LineReader& lines, std::string text) {
  while (const std::optional<std::string_view> line = lines.next()) {
    (text += *line) += '\n';
    if (std::ssize(text) > largest_ipm_log.value()) lines.fail("the log is past the limit of 1 GiB");
  }
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed =
          document.load_buffer_inplace(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed)
    throw InputError("{}: this XML is damaged or cut short: {}", lines.name(), parsed.description());
  const auto number = [&](pugi::xml_node node, const char* name) {
    const std::optional<double> value = to_real(node.attribute(name).value());
    if (!value || *value < 0) throw InputError("{}: a task's '{}' is missing, or is not a number", lines.name(), name);
    return *value;
  };
  ProfileTotals totals;
  for (const pugi::xml_node task : document.child("ipm_job_profile").children("task")) {
    add_rank(totals, number(task.child("perf"), "wtime"), number(task.child("perf"), "mtime"));
    for (const pugi::xpath_node found : task.select_nodes("regions//func")) {
      const std::string name = found.node().attribute("name").value();
      ProfileTotals::Calls& calls = totals.calls[name.substr(name.find('_') + 1)];
      calls.count += number(found.node(), "count");
      calls.bytes += number(found.node(), "bytes");
    }
  }
  return totals;
}

}  // namespace

ProfileTotals read_profile(const std::string& file) {
  LineReader lines(file);
  while (const std::optional<std::string_view> line = lines.next()) {
    const bool is_mpip = trim(*line) == "@ mpiP";
    if (!is_mpip && !contains(*line, "<ipm_job_profile")) continue;
    ProfileTotals totals = is_mpip ? MpipReader(lines).read() : read_ipm(lines, std::string(*line));
    if (totals.ranks == 0) throw InputError("{}: the profile has no ranks", lines.name());
    return totals;
  }
  throw InputError("{}: this is neither a recording, nor a report of mpiP, nor the XML log of IPM", lines.name());
}

}  // namespace collsim
