// What the parts of the module `grouser._native` share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <span>

#include "base/settings.hpp"

/// Python takes True for 1, so a button given by mistake as a speed would mean full speed.
template <>
struct pybind11::detail::type_caster<float> {
  PYBIND11_TYPE_CASTER(float, const_name("float"));

  bool load(handle given, bool convert) {
    make_caster<double> number;
    if (make_caster<bool>().load(given, false) || !number.load(given, convert)) return false;
    value = static_cast<float>(static_cast<double>(number));
    return true;
  }
  static handle cast(float number, return_value_policy /*policy*/, handle /*parent*/) {
    return PyFloat_FromDouble(number);
  }
};

namespace grouser {

namespace py = pybind11;

template <class Value>
using Array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value>
std::span<const Value> span_of(const Array<Value>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Keyword arguments as entries for `fields`. A field's keyword is its key with underscores for
/// dots (`from_` for `from`), and None is the default. Throws InputError at a keyword that no field
/// has.
std::vector<Entry> entries_of(const py::dict& options, std::span<const Field> fields);

/// A file's name as the system has it, from a string or a path.
std::string name_of(const py::handle& path);
std::vector<std::string> names_of(const py::list& paths);

/// A message may quote bytes of a user's file that are not UTF-8.
inline py::object readable(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

void bind_learning(py::module_& module);
void bind_bags(py::module_& module);
void bind_driving(py::module_& module);

}  // namespace grouser
