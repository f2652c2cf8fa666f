#pragma once

#include <simgrid/version.h>

#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>
#include <string>
#include <string_view>
#if SIMGRID_VERSION < 33400
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#endif

// All that differs between the supported releases of SimGrid: 3.32, 3.34 to 3.36, and 4.x.
namespace collsim::smpi {

/// The options for the precision of times and of rates.
inline constexpr std::string_view time_precision_option =
    SIMGRID_VERSION < 33400 ? "surf/precision" : "precision/timing";
inline constexpr std::string_view work_precision_option =
    SIMGRID_VERSION < 33400 ? "maxmin/precision" : "precision/work-amount";

/// The one zone of a platform. SimGrid owns it.
class SoleZone : public simgrid::kernel::routing::NetZoneImpl {
 public:
  /// Each gets a message's size, hosts, links and zones.
  template <typename Latency, typename Bandwidth>
  void set_factors(Latency latency, Bandwidth bandwidth) {
#if SIMGRID_VERSION < 33400
    get_iface()->get_network_model()->set_lat_factor_cb(latency);
    get_iface()->get_network_model()->set_bw_factor_cb(bandwidth);
#else
    get_iface()->set_latency_factor_cb(latency);
    get_iface()->set_bandwidth_factor_cb(bandwidth);
#endif
  }

 protected:
#if SIMGRID_VERSION < 40000
  SoleZone() : NetZoneImpl("cluster") {}
  void make_host(const std::string& name, double speed) { create_host(name, {speed})->seal(); }
  simgrid::s4u::Link* make_link(const std::string& name, double rate) { return create_link(name, {rate})->seal(); }
#else
  // From 4.0 on the engine has a root zone of its own, which holds the models.
  SoleZone() : NetZoneImpl("cluster") {
    set_parent(simgrid::s4u::Engine::get_instance()->get_netzone_root()->get_impl());
  }
  void make_host(const std::string& name, double speed) { add_host(name, {speed})->seal(); }
  simgrid::s4u::Link* make_link(const std::string& name, double rate) { return add_link(name, {rate})->seal(); }
#endif
};

}  // namespace collsim::smpi
