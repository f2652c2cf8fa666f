#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/fabric/fabric_spec.hpp"
#include "platform/import/survey.hpp"

namespace collsim {
namespace {

std::string_view between(std::string_view text, std::size_t open, std::size_t close) {
  if (open == std::string_view::npos || close == std::string_view::npos || close <= open)
    throw InputError("the line is cut off, or not ibnetdiscover's");
  return text.substr(open + 1, close - open - 1);
}

int port_number(std::string_view text) { return parse_count(text, 0, 65535); }

/// The last word that looks like `4xFDR`; empty if the tool could not tell.
std::string link_in(std::string_view text) {
  std::string link;
  for (const std::string_view word : split_words(text)) {
    const std::size_t times = word.find('x');
    if (times == std::string_view::npos || times == 0 || times > 2 || word.front() == '0' ||
        !to_integer(word.substr(0, times)) || !contains(word, "DR"))
      continue;
    static_cast<void>(LinkType(word));
    link = word;
  }
  return link;
}

}  // namespace

std::string guid_key(std::string_view text) {
  if (text.size() > 2 && (text[1] == '-' || text[1] == 'x')) text.remove_prefix(2);
  return fmt::format("{:0>16}", lower_case(text));
}

/// `[5] "S-0002"[4] # "spine0" lid 7 4xFDR`, or from an adapter `[1](guid) "S-0002"[2] # lid 5 lmc 0 "leaf0" lid 2
/// 4xFDR`
void IbnetdiscoverReader::read_port(std::string_view line) {
  const std::size_t open = line.find('"');
  const std::size_t close = line.find('"', open + 1);
  SurveyedCable cable{
      {guid_key(between(line, open, close)), port_number(between(line, line.find('[', close), line.find(']', close)))}};
  const std::string_view comment = line.substr(std::min(line.size(), line.find('#', close)));
  const std::vector<std::string_view> words = split_words(comment);
  if (words.size() > 2 && words[1] == "lid") cable.lid = port_number(words[2]);
  cable.link = link_in(comment.substr(comment.rfind('"') + 1));
  survey_.cables[{device_, port_number(between(line, 0, line.find(']')))}] = cable;
}

/// `CA 182 1 0x11 4x QDR - SW 18 18 0x66 ( 'node1 HCA-1' - 'leaf' )`; a port with no cable has only the first half.
void IbnetdiscoverReader::read_port_list_line(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line);
  if (words.size() < 7 || words[6] != "-") return;
  const std::string_view names = between(line, line.find('\''), line.rfind('\''));
  if (words.size() < 11) throw InputError("the line is cut off");
  const std::string device = guid_key(words[3]);
  survey_.devices[device] = {std::string(names.substr(0, names.find("' - '"))), words[0] == "SW", words[0] == "RT"};
  survey_.cables[{device, port_number(words[2])}] = {
      .far_end = SurveyedPort{guid_key(words[10]), port_number(words[9])},
      .link = link_in(fmt::format("{}{}", words[4], words[5])),
      .lid = port_number(words[1])};
}

void IbnetdiscoverReader::read(std::string_view line) {
  const std::string_view kind = line.substr(0, line.find_first_of(" \t"));
  if ((kind == "Switch" || kind == "Ca" || kind == "Hca" || kind == "Rt") && contains(line, "\"")) {
    const std::size_t open = line.find('"');
    const std::size_t close = line.find('"', open + 1);
    const std::string_view id = between(line, open, close);
    const std::size_t description = line.find('"', close + 1);
    device_ = guid_key(id);
    survey_.devices[device_] = {
        std::string(description == std::string_view::npos ? id : between(line, description, line.rfind('"'))),
        kind == "Switch", kind == "Rt"};
  } else if (line.starts_with('[') && !device_.empty()) {
    read_port(line);
  } else if ((kind == "CA" || kind == "SW" || kind == "RT") && contains(line, " 0x")) {
    read_port_list_line(line);
  }
}

}  // namespace collsim
