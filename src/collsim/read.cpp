#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"

namespace collsim {

ReadResult run(const ReadRequest& request, const RequestContext& context) {
  return {.measurements = Inputs(context).measurements(request)};
}

}  // namespace collsim
