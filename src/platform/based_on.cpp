#include "platform/based_on.hpp"
#include <array>
#include <cmath>
#include "core/lists.hpp"
#include "core/yaml.hpp"
#include "platform/keys/keys.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

constexpr int most_bases = 16;

struct TypicalPlatforms {
  std::string_view link;
  std::string_view of_cores;
  std::string_view of_gpus;
};
constexpr std::array<TypicalPlatforms, 4> typical_platforms{{{"FDR", "fdr-fat-tree", "dgx-v100"},
                                                             {"EDR", "edr-fat-tree", "dgx-v100"},
                                                             {"HDR", "hdr-fat-tree", "dgx-a100"},
                                                             {"NDR", "ndr-fat-tree", "dgx-h100"}}};

/// That of the generation whose switch ports have the nearest rate.
std::filesystem::path typical_platform_for(const Setting& file, const Installation& installation) {
  const Setting* link = file.find_dotted("fabric.link");
  if (link == nullptr) file.fail("name the link, as in 'fabric: {link: EDR}', or a platform under 'based_on'");
  const Rate rate = link->as([](std::string_view name) { return LinkType(name).port_rate(); });
  const TypicalPlatforms nearest = std::ranges::min(typical_platforms, {}, [&](const TypicalPlatforms& typical) {
    return std::abs(std::log(LinkType(typical.link).rate() / rate));
  });
  const Setting* gpus = file.find_dotted("node.gpus");
  const bool has_gpus = gpus != nullptr && gpus->as_count(0, max_gpus) > 0;
  return installation.platforms().find(std::string(has_gpus ? nearest.of_gpus : nearest.of_cores));
}

void inherit(PlatformFile& file, PlatformFile base) {
  const Setting own = std::move(file.content);
  for (const PlatformKey& key : platform_keys()) {
    if (own.find_dotted(key.name) == nullptr) file.inherited.insert(key.name);
  }
  file.content = std::move(base.content);
  file.content.origin = own.origin;
  file.content.remove("name");
  file.content.remove("description");
  if (file.calibrated_file.empty()) {
    file.calibrated_file = base.calibrated_file;
  } else {
    file.content.remove("calibration");
  }
  for (const Setting& section : own.children) file.content.merge(section.key, section);
  append(file.files, base.files);
  file.notes = base.notes;
}

PlatformFile read_with_bases(const std::filesystem::path& path, const Installation& installation, int bases_left) {
  PlatformFile file{.content = load_yaml(path), .files = {path}};
  Setting& content = file.content;
  content.require_format_version(platform_format_version);
  require_known_keys(content);
  if (content.find("calibration") != nullptr) file.calibrated_file = path;
  if (const Setting* model = content.find_dotted("gpu.model"); model != nullptr && model->kind == Setting::Kind::Text) {
    Setting located = *model;
    located.text =
        model->as([&](const std::string& name) { return installation.gpus().find(name, path.parent_path()); });
    content.assign("gpu.model", located);
  }
  if (const Setting* version = content.find("format_version");
      version != nullptr && version->as_count(1, platform_format_version) == 1) {
    content = upgrade(std::move(content));
    const Setting typical =
        read_with_bases(typical_platform_for(content, installation), installation, most_bases).content;
    if (std::string note = note_on_upgrade(content, typical); !note.empty()) file.notes.push_back(std::move(note));
  }

  const Setting* named = content.find("based_on");
  if (named != nullptr && named->as_text() == no_base) return file;
  if (bases_left == 0)
    content.fail(fmt::format("its bases go round in a circle, or are more than the limit of {}", most_bases));
  const std::filesystem::path base =
      named != nullptr
          ? named->as([&](const std::string& name) { return installation.platforms().find(name, path.parent_path()); })
          : typical_platform_for(content, installation);
  inherit(file, read_with_bases(base, installation, bases_left - 1));
  return file;
}

}  // namespace

PlatformFile read_platform_file(const std::filesystem::path& path, const Installation& installation) {
  PlatformFile file = read_with_bases(path, installation, most_bases);
  if (file.content.find("name") == nullptr) file.content.put("name", path.stem().string());
  return file;
}

}  // namespace collsim
