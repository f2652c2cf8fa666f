#pragma once

#include <pybind11/pybind11.h>

#include <string>

namespace collsim::python {

/// Registers the algorithm, in place of any that was registered with that name. `steps` is as in _algorithms.py.
void register_generator(const std::string& name, const std::string& collective, bool keeps_order,
                        pybind11::function steps);

}  // namespace collsim::python
