// Steps one world of gz-sim for `grouser eval --engine gazebo`, as orders arrive on standard input.
// It plays the robot's motors and sensors, and knows nothing of control.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <gz/common/Console.hh>
#include <gz/common/Mesh.hh>
#include <gz/common/MeshManager.hh>
#include <gz/common/SubMesh.hh>
#include <gz/sim/EventManager.hh>
#include <gz/sim/Joint.hh>
#include <gz/sim/Link.hh>
#include <gz/sim/Model.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/System.hh>
#include <gz/sim/Util.hh>
#include <gz/sim/components/Collision.hh>
#include <gz/sim/components/Geometry.hh>
#include <gz/sim/components/GpuLidar.hh>
#include <gz/sim/components/Link.hh>
#include <gz/sim/components/Name.hh>
#include <gz/sim/components/Pose.hh>
#include <gz/sim/physics/Events.hh>
#include <sdf/Box.hh>
#include <sdf/Cylinder.hh>
#include <sdf/Lidar.hh>
#include <sdf/Mesh.hh>
#include <unordered_map>

#include "rays.hpp"

namespace grouser {
namespace {

namespace sim = gz::sim;
namespace components = sim::components;
using gz::math::Pose3d;
using gz::math::Vector3d;
using Entities = sim::EntityComponentManager;
using Surface =
    gz::physics::SetContactPropertiesCallbackFeature::ContactSurfaceParams<sim::events::Policy>;

wire::Triple triple_of(const Vector3d& vector) {
  return {static_cast<float>(vector.X()), static_cast<float>(vector.Y()),
          static_cast<float>(vector.Z())};
}

Matrix matrix_of(const Pose3d& pose) {
  const gz::math::Matrix4d full(pose);
  Matrix matrix;
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = full(i / 4, i % 4);
  return matrix;
}

/// The collision shapes of a link, in its frame.
std::vector<wire::Triple> corners_of(sim::Entity link, const Entities& entities) {
  std::vector<wire::Triple> corners;
  gz::common::MeshManager& meshes = *gz::common::MeshManager::Instance();
  for (const sim::Entity collision : sim::Link(link).Collisions(entities)) {
    const sdf::Geometry& geometry = entities.Component<components::Geometry>(collision)->Data();
    const gz::common::Mesh* mesh = nullptr;
    Vector3d scale = Vector3d::One;
    if (const sdf::Box* box = geometry.BoxShape()) {
      mesh = meshes.MeshByName("unit_box");
      scale = box->Size();
    } else if (const sdf::Cylinder* cylinder = geometry.CylinderShape()) {
      mesh = meshes.MeshByName("unit_cylinder");
      scale = {2 * cylinder->Radius(), 2 * cylinder->Radius(), cylinder->Length()};
    } else {
      mesh = sim::loadMesh(*geometry.MeshShape());
    }
    const Pose3d pose = entities.Component<components::Pose>(collision)->Data();
    for (unsigned part = 0; part < mesh->SubMeshCount(); ++part) {
      const auto triangles = mesh->SubMeshByIndex(part).lock();
      for (unsigned i = 0; i < triangles->IndexCount(); ++i) {
        const Vector3d corner = triangles->Vertex(triangles->Index(i)) * scale;
        corners.push_back(triple_of(pose.CoordPositionAdd(corner)));
      }
    }
  }
  return corners;
}

double toward(double value, double goal, double most) {
  return value + std::clamp(goal - value, -most, most);
}

/// Nothing is left to save, and Gazebo takes a second to shut down.
[[noreturn]] void leave(const std::filesystem::path& world) {
  // `grouser` may have been killed, and left its files.
  std::error_code ignored;
  if (world.parent_path().filename().string().starts_with(wire::folder_prefix))
    std::filesystem::remove_all(world.parent_path(), ignored);
  _exit(0);
}

class Lockstep final : public sim::System,
                       public sim::ISystemConfigure,
                       public sim::ISystemPreUpdate {
 public:
  Lockstep(const wire::Setup& setup, const char* world) : setup_(setup), world_(world) {}

  void Configure(const sim::Entity& /*world*/, const std::shared_ptr<const sdf::Element>& /*sdf*/,
                 Entities& /*entities*/, sim::EventManager& events) override {
    connection_ = events.Connect<sim::events::CollectContactSurfaceProperties>(
        [this](const sim::Entity& first, const sim::Entity& second, const Vector3d& point,
               auto /*force*/, const std::optional<Vector3d>& normal, auto /*depth*/,
               auto /*count*/, Surface& surface) {
          touch(first, second, point, normal.value_or(Vector3d::UnitZ), surface);
        });
  }

  void PreUpdate(const sim::UpdateInfo& info, Entities& entities) override {
    if (info.paused) return;
    if (steps_++ == 0) return find_parts(entities);
    pose_ = sim::worldPose(chassis_.Entity(), entities);
    if (steps_ % setup_.steps_per_order == 0) exchange(entities);
    report_.contact_count = 0;
    drive(std::chrono::duration<double>(info.dt).count(), entities);
  }

 private:
  struct Part {
    bool belt;
    bool bears_chassis;
  };

  void find_parts(Entities& entities) {
    const sim::Model robot(entities.EntityByComponents(components::Name(wire::robot_model)));
    chassis_ = sim::Link(robot.LinkByName(entities, wire::chassis_link));
    chassis_.EnableVelocityChecks(entities);
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      sim::Joint& joint = joints_[i] =
          sim::Joint(robot.JointByName(entities, wire::flipper_links[i] + std::string("_joint")));
      if (!joint.Valid(entities)) continue;
      joint.EnablePositionCheck(entities);
      joint.EnableTransmittedWrenchCheck(entities);
      joint.ResetPosition(entities, {order_.setpoints[i] = setup_.servos[i].start_angle});
    }
    for (const sim::Entity link : robot.Links(entities)) {
      const bool flipper = std::ranges::contains(wire::flipper_links, name_of(link, entities));
      for (const sim::Entity collision : sim::Link(link).Collisions(entities)) {
        entities.SetComponentData<components::EnableContactSurfaceCustomization>(collision, true);
        parts_[collision] = {link != chassis_.Entity(),
                             !flipper || name_of(collision, entities) == wire::hinge_wheel};
      }
    }

    links_ = entities.EntitiesByComponents(components::Link());
    std::ranges::stable_partition(
        links_, [&](sim::Entity link) { return entities.ParentEntity(link) != robot.Entity(); });
    for (const sim::Entity link : links_) rays_.add_body(corners_of(link, entities));
    entities.Each<components::GpuLidar>([&](sim::Entity entity, const components::GpuLidar* part) {
      const sdf::Lidar& lidar = *part->Data().LidarSensor();
      lidar_ = entity;
      fan_ = {static_cast<int>(lidar.HorizontalScanSamples()),
              static_cast<int>(lidar.VerticalScanSamples()),
              static_cast<float>(lidar.VerticalScanMinAngle().Radian()),
              static_cast<float>(lidar.VerticalScanMaxAngle().Radian()),
              static_cast<float>(lidar.RangeMin()),
              static_cast<float>(lidar.RangeMax())};
      return false;
    });
  }

  static std::string name_of(sim::Entity entity, const Entities& entities) {
    return entities.Component<components::Name>(entity)->Data();
  }

  void exchange(const Entities& entities) {
    const auto spread = [](const Vector3d& vector) {
      return std::array{vector.X(), vector.Y(), vector.Z()};
    };
    report_.position = spread(pose_.Pos());
    report_.rotation = {pose_.Rot().X(), pose_.Rot().Y(), pose_.Rot().Z(), pose_.Rot().W()};
    report_.velocity = spread(chassis_.WorldLinearVelocity(entities).value_or(Vector3d::Zero));
    report_.spin = spread(chassis_.WorldAngularVelocity(entities).value_or(Vector3d::Zero));
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      if (!joints_[i].Valid(entities)) continue;
      report_.angles[i] = joints_[i].Position(entities)->front();
      // A front joint's axis is -y.
      report_.torques[i] =
          joints_[i].TransmittedWrench(entities)->front().torque().y() * (i < 2 ? -1 : 1);
    }
    points_.clear();
    if (order_.scan_phase >= 0) {
      std::vector<Matrix> poses;
      poses.reserve(links_.size());
      for (const sim::Entity link : links_)
        poses.push_back(matrix_of(sim::worldPose(link, entities)));
      rays_.place(poses);
      rays_.scan(matrix_of(sim::worldPose(lidar_, entities)), fan_, order_.scan_phase, points_);
    }
    report_.point_count = points_.size();
    if (!wire::send<wire::Report>(STDIN_FILENO, {&report_, 1}) ||
        !wire::send<wire::Triple>(STDIN_FILENO, points_) ||
        !wire::receive<wire::Order>(STDIN_FILENO, {&order_, 1})) {
      leave(world_);
    }
    report_.borne = 0;
  }

  /// A joint's motor holds a rate up to the effort limit in the world file.
  void drive(double step, Entities& entities) {
    speed_ = toward(speed_, order_.speed, setup_.belt_acceleration * step);
    turn_ = toward(turn_, order_.turn, setup_.turn_acceleration * step);
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      if (!joints_[i].Valid(entities)) continue;
      const wire::Servo& servo = setup_.servos[i];
      const float error = order_.setpoints[i] - joints_[i].Position(entities)->front();
      const float wanted = std::clamp(error * servo.gain, -servo.max_rate, servo.max_rate);
      rates_[i] = toward(rates_[i], wanted, servo.max_acceleration * step);
      joints_[i].SetVelocity(entities, {rates_[i]});
    }
  }

  /// Contact surface motion (Pecka et al. 2017): friction drives each point of a belt towards the
  /// velocity that it has when the robot moves as commanded. `normal` points at `first`.
  void touch(sim::Entity first, sim::Entity second, const Vector3d& point, const Vector3d& normal,
             Surface& surface) {
    constexpr double flank = 0.5;  // The sine of the angle from the axles, below which it is one.
    const double sign = parts_.contains(first) ? 1 : -1;
    const Part& part = parts_.at(sign > 0 ? first : second);
    report_.borne |= part.bears_chassis ? 1 : 0;
    if (report_.contact_count < wire::Report::max_contacts)
      report_.contacts[report_.contact_count++] = triple_of(point);

    // The solver leaves a loaded contact a little closing speed. At DART's usual 1 mm/s of
    // recovery, a robot on its flipper tips would sink in by a centimetre.
    surface.errorReductionParameter = 0.1;
    surface.maxErrorReductionVelocity = 0.05;
    surface.maxErrorAllowance = 2e-4;

    const Vector3d inward = normal * sign;
    Vector3d along = pose_.Rot().YAxis().Cross(inward);
    if (!part.belt || along.Length() < flank) {
      surface.frictionCoeff = surface.secondaryFrictionCoeff = setup_.passive_friction;
      return;
    }
    along.Normalize();
    const Vector3d place = pose_.Rot().RotateVectorReverse(point - pose_.Pos());
    surface.frictionCoeff = friction_at(point, inward, along);
    surface.secondaryFrictionCoeff = setup_.side_friction;
    surface.firstFrictionalDirection = Eigen::Vector3d(along.X(), along.Y(), along.Z());
    // DART takes the motion of the first body along the normal, `along`, and along x normal.
    surface.contactSurfaceMotionVelocity =
        Eigen::Vector3d(0, sign * (speed_ - turn_ * place.Y()), -turn_ * place.X());
  }

  /// A contact is on a face if the ground goes on both ways along the belt.
  [[nodiscard]] double friction_at(const Vector3d& point, const Vector3d& inward,
                                   const Vector3d& along) const {
    constexpr double span = 0.02;    // m
    constexpr double slack = 0.004;  // m; with the span, an edge of about 20 degrees.
    const auto ground_at = [&](double ahead) {
      return rays_.first_body_within(triple_of(point + along * ahead + inward * span),
                                     triple_of(-inward), span + slack);
    };
    const float face =
        inward.Z() < setup_.wall_cosine ? setup_.wall_friction : setup_.face_friction;
    const bool on_face = face == setup_.edge_friction || (ground_at(span) && ground_at(-span));
    return on_face ? face : setup_.edge_friction;
  }

  wire::Setup setup_;
  std::filesystem::path world_;
  wire::Order order_;
  wire::Report report_;
  std::uint64_t steps_ = 0;
  double speed_ = 0;
  double turn_ = 0;
  std::array<double, 4> rates_ = {};
  Pose3d pose_;

  gz::common::ConnectionPtr connection_;
  sim::Link chassis_;
  std::array<sim::Joint, 4> joints_;
  std::unordered_map<sim::Entity, Part> parts_;  ///< By collision.
  std::vector<sim::Entity> links_;               ///< The ground first.
  sim::Entity lidar_ = sim::kNullEntity;
  Fan fan_;
  Rays rays_;
  std::vector<wire::Triple> points_;
};

int serve(const char* world) {
  wire::Setup setup;
  // The version is read alone, since another version's Setup may be shorter.
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(&setup, 1));
  if (!wire::receive(STDIN_FILENO, bytes.first(sizeof setup.version)) ||
      setup.version != wire::version ||
      !wire::receive(STDIN_FILENO, bytes.subspan(sizeof setup.version))) {
    std::fputs("grouser-gazebo is of another version than grouser; build it again\n", stderr);
    return 2;
  }
  gz::common::Console::SetVerbosity(1);
  sim::ServerConfig config;
  config.SetSdfFile(world);
  config.SetSeed(1);
  sim::Server server(config);
  if (!server.AddSystem(std::make_shared<Lockstep>(setup, world)).value_or(false)) return 1;
  server.SetUpdatePeriod(std::chrono::seconds(0));
  server.Run(true, 0, false);
  return 1;
}

}  // namespace
}  // namespace grouser

int main(int count, char** arguments) {
  if (count != 2 || isatty(STDIN_FILENO) != 0) {
    std::fputs("grouser-gazebo is started by: grouser eval --engine gazebo\n", stderr);
    return 2;
  }
  return grouser::serve(arguments[1]);
}
