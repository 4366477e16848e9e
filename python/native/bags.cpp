// What python/grouser/bags hands a bag's messages to.
#include "bags/bag_readings.hpp"
#include "binding.hpp"
#include "driving.hpp"

namespace grouser {

using namespace py::literals;
using bridge::BagReading;
using bridge::BagTopics;

void bind_bags(py::module_& module) {
  py::class_<BagReading>(module, "BagReading")
      .def("reads", &BagReading::reads, "topic"_a)
      .def(
          "add",
          [](BagReading& reading, const std::string& topic, Seconds time, std::string_view cdr,
             std::uint64_t sender) {
            return py::bytes(reading.add(topic, time, std::as_bytes(std::span(cdr)), sender));
          },
          "topic"_a, "time"_a, "cdr"_a, "sender"_a)
      .def("finish", [](BagReading& reading) { return py::bytes(reading.finish()); })
      .def("reasons", &BagReading::reasons)
      .def("report", [](BagReading& reading) {
        py::dict topics;
        for (const auto& [name, label, health] : reading.report()) {
          topics[py::str(name)] =
              py::make_tuple(label, health.used, health.refused, readable(health.problem));
        }
        return topics;
      });
  module.def(
      "find_default_reflex",
      [](const py::object& controller) { return py::bytes(reflex_beside(name_of(controller))); },
      "controller"_a);
  module.def(
      "bag_log",
      [](const py::object& robot, const py::object& ros2, const BagTopics& topics) {
        return bridge::make_bag_log(load_robot(name_of(robot)), name_of(ros2), topics);
      },
      "robot"_a, "ros2"_a, "topics"_a);
  module.def(
      "bag_replay",
      [](const py::object& controller, const py::dict& options, const py::object& ros2,
         const BagTopics& topics) {
        return bridge::make_bag_replay(drive_settings(controller, options), name_of(ros2), topics);
      },
      "controller"_a, "options"_a, "ros2"_a, "topics"_a);
}

}  // namespace grouser
