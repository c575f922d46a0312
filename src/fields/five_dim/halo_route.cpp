#include "fields/five_dim/halo_route.hpp"

#include <cstdlib>
#include <string>

#include "base/errors.hpp"
#include "fields/back_end/gpu_messages.hpp"
#include "fields/back_end/runtime.hpp"

namespace modqcd {
namespace {

enum class Request { none, device, staged };

Request agreed_request(const comm::Communicator& group) {
  const char* variable = std::getenv("MODQCD_HALO_ROUTE");
  const std::string value = variable == nullptr ? "" : variable;
  group.agree([&] {
    if (value.empty() || value == "auto" || value == "device" || value == "staged") return;
    throw InputError("MODQCD_HALO_ROUTE must be auto, device or staged, not '" + value + "'");
  });
  if (group.any(value == "staged")) return Request::staged;
  return group.any(value == "device") ? Request::device : Request::none;
}

}  // namespace

bool is_staged(HaloRoute route) {
  return route == HaloRoute::staged_on_request || route == HaloRoute::staged_unsupported ||
         route == HaloRoute::staged_after_failed_trial;
}

std::string_view describe(HaloRoute route) {
  switch (route) {
    case HaloRoute::host:
      return "halos go straight from host memory";
    case HaloRoute::device:
      return "halos go straight from GPU memory";
    case HaloRoute::device_on_request:
      return "halos go straight from GPU memory, as MODQCD_HALO_ROUTE asks";
    case HaloRoute::staged_on_request:
      return "halos are staged through host memory, as MODQCD_HALO_ROUTE asks";
    case HaloRoute::staged_unsupported:
      return "halos are staged through host memory, since MPI does not offer to take GPU memory";
    case HaloRoute::staged_after_failed_trial:
      break;
  }
  return "halos are staged through host memory, since a trial from GPU memory gave wrong data";
}

HaloRoute choose_halo_route(const comm::Communicator& group) {
  if (!back_end().is_gpu) {
    agreed_request(group);  // so that a bad MODQCD_HALO_ROUTE is caught on a CPU too
    return HaloRoute::host;
  }
  return choose_gpu_halo_route(group, mpi_offers_device_transfers(),
                               [&] { return device_transfer_works(group); });
}

HaloRoute choose_gpu_halo_route(const comm::Communicator& group, bool mpi_takes_device_memory,
                                const std::function<bool()>& trial_works) {
  const Request request = agreed_request(group);
  if (request == Request::staged) return HaloRoute::staged_on_request;
  if (request == Request::device) {
    if (trial_works()) return HaloRoute::device_on_request;
    throw Error(
        "MODQCD_HALO_ROUTE is device, but a trial from GPU memory gave wrong data; unset it, or "
        "use an MPI that is built for GPUs");
  }
  if (group.any(!mpi_takes_device_memory)) return HaloRoute::staged_unsupported;
  return trial_works() ? HaloRoute::device : HaloRoute::staged_after_failed_trial;
}

}  // namespace modqcd
