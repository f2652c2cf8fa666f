#include "analysis/other_jobs.hpp"
#include "core/text.hpp"
#include "platform/placement/allocation.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_other_jobs = 256;

Setting steps_of_other_job(const Setting& job) {
  if ((job.find("workload") == nullptr) == (job.find("collective") == nullptr))
    job.fail("give either 'collective' and 'size', or 'workload'");
  if (const Setting* steps = job.find("workload")) {
    job.allow_keys({"workload", "hosts", "ranks", "ppn"});
    return *steps;
  }
  Setting steps{.kind = Setting::Kind::List, .path = job.path, .origin = job.origin};
  if (!same_name(job.at("collective").as_text(), "incast")) {
    Setting& call = steps.children.emplace_back(job);
    for (const std::string_view key : {"hosts", "ranks", "ppn"}) call.remove(key);
    return steps;
  }
  job.allow_keys({"collective", "size", "hosts", "ranks", "ppn"});
  for (const bool is_send : {false, true}) {
    Setting& step = steps.children.emplace_back(Setting{.path = job.path, .origin = job.origin});
    step.assign(is_send ? "send" : "receive", job.at("size"));
    step.put("ranks", is_send ? "all" : "0");
    step.put(is_send ? "to" : "from", is_send ? "0" : "all");
  }
  return steps;
}

}  // namespace

std::vector<OtherJob> read_other_jobs(const Setting& list, const Platform& platform, int usual_ranks_per_node) {
  if (list.children.size() > most_other_jobs)
    list.fail(fmt::format("that is more than the limit of {} jobs", most_other_jobs));
  std::vector<OtherJob> jobs;
  for (const Setting& job : list.children) {
    job.allow_keys({"collective", "size", "algorithm", "workload", "hosts", "ranks", "ppn"});
    OtherJob other{.ranks_per_node = usual_ranks_per_node,
                   .hosts = join(job.texts_at("hosts"), ","),
                   .workload = steps_of_other_job(job)};
    if (const Setting* ppn = job.find("ppn")) other.ranks_per_node = ppn->as_count(1, max_cores);
    if (const Setting* ranks = job.find("ranks")) {
      other.ranks = ranks->as_count(2, max_ranks);
    } else {
      if (other.hosts.empty()) job.fail("give the job's 'hosts', or its 'ranks'");
      other.ranks =
          job.blame([&] { return default_ranks(for_other_job(platform, other.hosts), other.ranks_per_node); });
    }
    jobs.push_back(std::move(other));
  }
  return jobs;
}

}  // namespace collsim
