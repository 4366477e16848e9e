// The runtime, and the record of a drive.
#include "driving.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "io/record.hpp"

namespace grouser {
namespace {

using namespace py::literals;

template <class Value>
using Maybe = std::optional<Value>;
using Joints = std::map<std::string, Maybe<float>>;

Profile terrain_of(const py::dict& terrain, std::vector<float>& heights) {
  for (const char* key : {"x0", "dx", "z"}) {
    if (!terrain.contains(key) || terrain[key].is_none())
      throw InputError("terrain has no {}", key);
  }
  const py::array listed = terrain["z"];
  if (listed.dtype().kind() == 'b') throw InputError("terrain's z is a mask; expected heights");
  const auto given = listed.cast<Array<float>>();
  if (given.ndim() != 1 || span_of(given).size() > Tick::max_terrain_samples)
    throw InputError("terrain needs a list z of up to {} heights", Tick::max_terrain_samples);
  heights.assign(given.data(), given.data() + given.size());
  const Profile profile = {terrain["x0"].cast<float>(), terrain["dx"].cast<float>(), heights};
  if (const std::string_view error = check_profile(profile); !error.empty())
    throw InputError("{}", error);
  return profile;
}

/// Unless `convert`, only the type itself is taken. NaN, with which tables mark an empty cell,
/// would otherwise be true.
template <class Value>
Value value_of(const py::handle& given, std::string_view key, bool convert = true) {
  py::detail::make_caster<Value> caster;
  if (!caster.load(given, convert))
    throw py::type_error(fmt::format("{} cannot be {:.60}", key, std::string(py::repr(given))));
  return py::detail::cast_op<Value>(std::move(caster));
}

/// A decision, with the `error` that `drive --stdio` would add to it.
struct Answer : Decision {
  std::string error;
};

/// A drive, with the storage that its inputs point into.
class Driver {
 public:
  Driver(const py::object& controller, const py::dict& options)
      : session_(std::in_place, drive_settings(controller, options)),
        record_path_(session_->record_path()) {}

  Answer tick(const py::handle& time, const py::kwargs& given) {
    if (!session_) throw InputError("the runtime is closed");
    Inputs inputs = owed_;
    Seconds now = 0;
    try {
      now = value_of<Seconds>(time, "t");
      for (const auto& [key, value] : given) read(key.cast<std::string_view>(), value, inputs);
    } catch (...) {
      // As after a line that cannot be read, the last request is forgotten and a stop holds.
      owed_.speed = owed_.turn = 0;
      const py::object stop = given.attr("get")("stop");
      if (!stop.is_none() && std::string(py::str(stop)) != "False") owed_.stop = true;
      throw;
    }
    owed_ = {};
    return {session_->tick(now, inputs), std::string(session_->get_error())};
  }

  [[nodiscard]] Maybe<std::filesystem::path> record_path() const {
    return record_path_.empty() ? std::nullopt : Maybe(record_path_);
  }
  void close() { session_.reset(); }

 private:
  void read(std::string_view key, const py::handle& value, Inputs& inputs) {
    const auto take = [&]<class Value>(Maybe<Value>& target) {
      if (!value.is_none()) target = value_of<Value>(value, key, !std::same_as<Value, bool>);
    };
    if (key == "speed") return take(inputs.speed);
    if (key == "turn") return take(inputs.turn);
    if (key == "pitch") return take(inputs.imu.pitch);
    if (key == "roll") return take(inputs.imu.roll);
    if (key == "accel") return take(inputs.imu.accel);
    if (key == "gyro") return take(inputs.imu.gyro);
    if (key == "flippers") return take(inputs.flippers);
    if (key == "currents") return take(inputs.currents);
    if (key == "manual_flippers") return take(inputs.manual_flippers);
    if (key == "auto") return take(inputs.automatic);
    if (key == "override") return take(inputs.override_reflex);
    if (key == "stop") return take(inputs.stop);
    if (key != "limp" && key != "terrain" && key != "joints")
      throw py::type_error(fmt::format("tick has no keyword {}", key));
    if (value.is_none()) return;
    if (key == "limp") inputs.limp = value_of<bool>(value, key, false);
    if (key == "terrain") inputs.terrain = terrain_of(value_of<py::dict>(value, key), heights_);
    if (key == "joints") inputs.watched_joints = watched_among(value_of<Joints>(value, key));
  }

  std::span<const Maybe<float>> watched_among(const Joints& joints) {
    watched_.clear();
    for (const WatchedJoint& joint : session_->robot().watched_joints)
      watched_.push_back(joints.contains(joint.name) ? joints.at(joint.name) : std::nullopt);
    return watched_;
  }

  Maybe<DriveSession> session_;
  std::filesystem::path record_path_;
  Inputs owed_;  ///< To the next tick, by a call that raised.
  std::vector<float> heights_;
  std::vector<Maybe<float>> watched_;
};

/// With the names of the lines of `drive --stdio`, and None for what did not come.
py::dict dict_of(const Tick& tick, const Command& command, std::string_view reason) {
  const Inputs& inputs = tick.inputs;
  py::object terrain = py::none();
  if (const auto& profile = inputs.terrain) {
    terrain = py::dict("x0"_a = profile->x0, "dx"_a = profile->dx,
                       "z"_a = Array<float>(std::ssize(profile->z), profile->z.data()));
  }
  return py::dict(
      "t"_a = tick.time, "speed"_a = inputs.speed, "turn"_a = inputs.turn, "stop"_a = inputs.stop,
      "override"_a = inputs.override_reflex, "auto"_a = inputs.automatic, "limp"_a = inputs.limp,
      "manual_flippers"_a = inputs.manual_flippers, "pitch"_a = inputs.imu.pitch,
      "roll"_a = inputs.imu.roll, "accel"_a = inputs.imu.accel, "gyro"_a = inputs.imu.gyro,
      "flippers"_a = inputs.flippers, "currents"_a = inputs.currents, "terrain"_a = terrain,
      "joints"_a = std::vector(inputs.watched_joints.begin(), inputs.watched_joints.end()),
      "command_speed"_a = command.speed, "command_turn"_a = command.turn,
      "command_flippers"_a = command.flippers, "reason"_a = reason);
}

void visit_record(const py::object& path, const py::function& each) {
  const std::string name = name_of(path);
  read_record(read_file(name, max_record_bytes), name,
              [&](const Tick& tick, const Command& command, std::string_view reason) {
                each(dict_of(tick, command, reason));
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
              });
}

}  // namespace

DriveSettings drive_settings(const py::object& controller, const py::dict& options) {
  DriveSettings settings = {.robot = "", .record = "none"};
  if (!controller.is_none()) settings.controller = name_of(controller);
  apply(entries_of(options, settings.fields()), settings.fields(), "the options");
  return settings;
}

void bind_driving(py::module_& module) {
  py::class_<Answer>(module, "Decision")
      .def_property_readonly("speed", [](const Answer& own) { return own.command.speed; })
      .def_property_readonly("turn", [](const Answer& own) { return own.command.turn; })
      .def_property_readonly("flippers", [](const Answer& own) { return own.command.flippers; })
      .def_property_readonly("state", [](const Answer& own) { return word_of(own.status()); })
      .def_property_readonly("reason", [](const Answer& own) { return word_of(own.reason); })
      .def_readonly("auto", &Answer::automatic)
      .def_readonly("error", &Answer::error)
      .def("__repr__", [](const py::object& self) {
        return py::str(
                   "Decision(speed={0.speed}, turn={0.turn}, flippers={0.flippers}, "
                   "state={0.state!r}, reason={0.reason!r}, auto={0.auto}, error={0.error!r})")
            .format(self);
      });

  const auto absent = [](const char* name) { return py::arg(name) = py::none(); };
  py::class_<Driver>(module, "Runtime",
                     "The runtime of `grouser drive`, with its options. It keeps a record only if "
                     "`record` names a folder.")
      .def(py::init<const py::object&, const py::kwargs&>(), absent("controller"))
      .def("tick", &Driver::tick, absent("t"),
           "The keywords are the fields of a line of `drive --stdio`. None is no new sample.")
      .def("close", &Driver::close, "Ends the drive, once its record is written whole.")
      .def("__enter__", [](const py::object& self) { return self; })
      .def("__exit__", [](Driver& self, const py::args&) { self.close(); })
      .def_property_readonly("record_path", &Driver::record_path);
  module.def("read_record", visit_record, "path"_a, "each"_a);
  module.def(
      "check_free",
      [](const py::object& path, bool overwrite, const py::list& inputs) {
        check_free(name_of(path), overwrite, names_of(inputs));
      },
      "path"_a, "overwrite"_a, "inputs"_a);
}

}  // namespace grouser
