#include "participant.hpp"

#include <dds/ddsrt/log.h>

#include <chrono>
#include <ranges>

#include "base/files.hpp"
#include "bridge/dds_environment.hpp"
#include "raw_type.hpp"

namespace grouser::bridge {
namespace {

constexpr dds_domainid_t second_instance = 1000;
constexpr int max_batch = 256;  // Of one reader's messages, so that a flood cannot starve a timer.

using Qos = std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)>;

dds_entity_t checked(dds_entity_t result, std::string_view what) {
  if (result < 0) throw std::runtime_error(fmt::format("{}: {}", what, dds_strretcode(result)));
  return result;
}

/// A second instance has another number inside, and would ignore what is configured for this
/// domain's number alone. To err towards true is safe.
bool names_a_domain(const std::string& uri) {
  if (uri.contains('$')) return true;
  const std::string text = read_normalized_config(uri);
  for (std::size_t place = 0; (place = text.find("id=", place)) != std::string::npos;) {
    place += std::strlen("id=");
    if (text.substr(place, 4).find("any") != 1) return true;
  }
  return text.contains("<id>");
}

/// Returns the domain, or Cyclone's negative error code. `uri` comes last, and so prevails.
dds_entity_t create_second_instance(const DdsEnvironment& environment, const std::string& uri) {
  if (names_a_domain(uri)) return DDS_RETCODE_UNSUPPORTED;
  const std::string config = fmt::format(
      "{},<CycloneDDS><Domain><Discovery><ExternalDomainId>{}</ExternalDomainId></Discovery>"
      "<Internal><SocketReceiveBufferSize max=\"32MiB\"/><MaxSampleSize>256MiB</MaxSampleSize>"
      "</Internal></Domain></CycloneDDS>,{}",
      environment.config, environment.domain_id, uri);
  return dds_create_domain(second_instance + environment.domain_id, config.c_str());
}

Qos qos_with(const std::string& user_data) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  if (!user_data.empty()) dds_qset_userdata(qos.get(), user_data.data(), user_data.size());
  return qos;
}

Qos qos_of(const ros::Type& type, Delivery delivery, int depth) {
  Qos qos = qos_with(type.digest.empty() ? "" : fmt::format("typehash={};", type.hash()));
  dds_qset_reliability(
      qos.get(),
      delivery == Delivery::best_effort ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE,
      0);
  dds_qset_durability(qos.get(), delivery == Delivery::latched ? DDS_DURABILITY_TRANSIENT_LOCAL
                                                               : DDS_DURABILITY_VOLATILE);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, depth);
  dds_qset_writer_data_lifecycle(qos.get(), false);
  return qos;
}

dds_entity_t topic_of(dds_entity_t participant, const Channel& channel) {
  return checked(create_raw_topic(participant, dds_name_of(channel), channel.type.dds_name(),
                                  max_message_size(channel.topic)),
                 channel.name);
}

void write(dds_entity_t writer, ros::Bytes bytes) {
  const SharedBytes sample = std::make_shared<ros::Bytes>(std::move(bytes));
  dds_write(writer, &sample);  // Nothing better can be done about a failure than the next write.
}

template <std::size_t Size>
ros::Gid<Size> gid_of(dds_entity_t entity) {
  dds_guid_t guid = {};
  checked(dds_get_guid(entity, &guid), "a GUID");
  ros::Gid<Size> gid;
  std::ranges::copy(guid.v, gid.data.begin());
  return gid;
}

Endpoint endpoint_of(const dds_builtintopic_endpoint_t& found, bool publishes) {
  dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
  dds_qget_durability(found.qos, &durability);
  void* data = nullptr;
  std::size_t size = 0;
  dds_qget_userdata(found.qos, &data, &size);
  const bool hashed = std::string_view(static_cast<char*>(data), size).contains("typehash=");
  dds_free(data);
  return {found.topic_name, found.type_name, publishes, durability != DDS_DURABILITY_VOLATILE,
          hashed};
}

}  // namespace

Instant instant_now() {
  const auto seconds = [](auto time) {
    return std::chrono::duration<Seconds>(time.time_since_epoch()).count();
  };
  return {seconds(std::chrono::steady_clock::now()), seconds(std::chrono::system_clock::now())};
}

void disable_dds_log() {
  dds_set_log_sink([](void*, const dds_log_data_t*) {}, nullptr);
}

Participant::Participant(const RosSettings::Node& node, Sockets sockets) : node_(node) {
  const DdsEnvironment environment = read_dds_environment(node.distribution);
  const std::string uri = get_environment_variable("CYCLONEDDS_URI");
  const dds_domainid_t domain_id = environment.domain_id;
  if (sockets == Sockets::own) domain_ = create_second_instance(environment, uri);
  has_own_sockets_ = domain_ > 0;
  if (!has_own_sockets_)
    domain_ = dds_create_domain(domain_id, (environment.config + "," + uri).c_str());
  // After any other error, dds_create_participant would create a domain that is not confined.
  const bool is_shared = domain_ == DDS_RETCODE_PRECONDITION_NOT_MET;
  if (domain_ > 0 || is_shared) {
    participant_ = dds_create_participant(domain_id + (has_own_sockets_ ? second_instance : 0),
                                          qos_with("enclave=/;").get(), nullptr);
  }
  if (participant_ <= 0) {
    throw InputError(
        "cannot join DDS domain {}: see Cyclone's message above, CYCLONEDDS_URI and "
        "ROS_STATIC_PEERS",
        domain_id);
  }
  waiter_ = checked(dds_create_waitset(participant_), "a wait set");
}

Participant::~Participant() { dds_delete(domain_ > 0 ? domain_ : participant_); }

void Participant::subscribe(const Channel& channel) {
  const dds_entity_t topic = topic_of(participant_, channel);
  for (const Delivery delivery : channel.deliveries) {
    const Qos qos = qos_of(channel.type, delivery, channel.depth);
    const Entity reader =
        checked(dds_create_reader(participant_, topic, qos.get(), nullptr), channel.name);
    checked(dds_waitset_attach(waiter_, dds_create_readcondition(reader, DDS_ANY_STATE), 0),
            channel.name);
    readers_.emplace_back(channel.topic, reader);
  }
}

void Participant::advertise(const Channel& channel) {
  const Qos qos = qos_of(channel.type, channel.deliveries.back(), channel.depth);
  writers_[channel.topic] =
      checked(dds_create_writer(participant_, topic_of(participant_, channel), qos.get(), nullptr),
              channel.name);
}

void Participant::announce(GidLayout layout) {
  if (std::exchange(announced_layout_, layout) == layout) return;
  if (discovery_writer_ > 0) dds_delete(std::exchange(discovery_writer_, 0));
  if (layout == GidLayout::unknown) return;
  // A Humble robot may still be starting while only a later laptop is on the graph.
  const bool is_16_safe = layout == GidLayout::bytes_16 && node_.distribution != "humble";
  is_16_safe ? announce_as<16>() : announce_as<24>();
}

template <std::size_t GidSize>
void Participant::announce_as() {
  using Message = ros::ParticipantEntitiesInfo<GidSize>;
  ros::NodeEntitiesInfo<GidSize> node = {node_.name_space, node_.name, {}, {}};
  for (const auto& [topic, reader] : readers_)
    node.reader_gid_seq.push_back(gid_of<GidSize>(reader));
  for (const auto& [topic, writer] : writers_)
    node.writer_gid_seq.push_back(gid_of<GidSize>(writer));
  const ros::Type type = ros::type_of<Message>;
  if (discovery_topic_ <= 0) {
    discovery_topic_ =
        create_raw_topic(participant_, std::string(discovery_topic), type.dds_name(), mebibyte);
  }
  // A failure only leaves the node unlisted, and must not end a drive.
  discovery_writer_ = dds_create_writer(participant_, discovery_topic_,
                                        qos_of(type, Delivery::latched, 1).get(), nullptr);
  write(discovery_writer_, ros::encode(Message{gid_of<GidSize>(participant_), {node}}));
}

void Participant::send(Topic topic, std::vector<std::byte> bytes) {
  if (const auto writer = writers_.find(topic); writer != writers_.end())
    write(writer->second, std::move(bytes));
}

void Participant::flush(Seconds patience) {
  const Seconds until = instant_now().steady + patience;
  for (const auto& [topic, writer] : writers_) {
    const Seconds left = until - instant_now().steady;
    if (left > 0) dds_wait_for_acks(writer, static_cast<dds_duration_t>(left * 1e9));
  }
}

void Participant::receive(Seconds until, const std::function<void(const Arrival&)>& take) {
  const Seconds wait = std::max(until - instant_now().steady, 0.0);
  dds_waitset_wait(waiter_, nullptr, 0, static_cast<dds_duration_t>(wait * 1e9));
  for (const auto& [topic, reader] : readers_) {
    Arrival arrival = {topic, nullptr};
    void* sample = &arrival.bytes;
    dds_sample_info_t info;
    for (int count = 0; count < max_batch && dds_take(reader, &sample, &info, 1, 1) > 0; ++count) {
      if (!info.valid_data) continue;
      arrival.sender = info.publication_handle;
      arrival.sent = info.source_timestamp * 1e-9;
      take(arrival);
    }
  }
}

bool Participant::is_publishing(Topic topic, std::uint64_t sender) const {
  // The topic's first reader is the one that matches every kind of publisher.
  const auto reader = std::ranges::find(readers_, topic, &std::pair<Topic, Entity>::first);
  if (reader == readers_.end()) return false;
  dds_builtintopic_endpoint_t* endpoint = dds_get_matched_publication_data(reader->second, sender);
  if (endpoint != nullptr) dds_builtintopic_free_endpoint(endpoint);
  return endpoint != nullptr;
}

bool Participant::has_subscriber(Topic topic) const {
  const auto writer = writers_.find(topic);
  return writer != writers_.end() && dds_get_matched_subscriptions(writer->second, nullptr, 0) > 0;
}

std::vector<Endpoint> Participant::graph() {
  dds_instance_handle_t self = 0;
  dds_get_instance_handle(participant_, &self);
  for (const bool publishes : {false, true}) {
    Entity& spy = spies_[publishes ? 1 : 0];
    if (spy == 0) {
      const dds_entity_t topic =
          publishes ? DDS_BUILTIN_TOPIC_DCPSPUBLICATION : DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION;
      spy = checked(dds_create_reader(participant_, topic, nullptr, nullptr), "discovery");
    }
    dds_sample_info_t info;
    for (void* loan = nullptr; dds_take(spy, &loan, &info, 1, 1) > 0; loan = nullptr) {
      const auto& found = *static_cast<const dds_builtintopic_endpoint_t*>(loan);
      if (info.instance_state != DDS_IST_ALIVE) {
        endpoints_.erase(info.instance_handle);
      } else if (info.valid_data && found.participant_instance_handle != self) {
        endpoints_[info.instance_handle] = endpoint_of(found, publishes);
      }
      dds_return_loan(spy, &loan, 1);
    }
  }
  return {std::from_range, endpoints_ | std::views::values};
}

}  // namespace grouser::bridge
