// Carries bytes over Fast DDS, as ROS 2's default middleware would, and knows nothing of Grouser.
//
// In, a line each:  pub|sub TOPIC TYPE best_effort|reliable|latched USER_DATA|-;  send TOPIC HEX;
//                   unsub TOPIC -;  echo A B
// Out:              ready;  message TOPIC HEX;  writer|reader TOPIC TYPE GUID USER_DATA
#include <net/if.h>

#include <cstdint>  // Fast DDS 2.9 uses it without including it.

#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/domain/DomainParticipantListener.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>

#include <iostream>

#include "ros2/hex.hpp"

namespace {

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;
using grouser::from_hex;
using grouser::to_hex;

using Sample = std::vector<std::byte>;

void print(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

class RawType final : public TopicDataType {
 public:
  explicit RawType(const std::string& name) {
    setName(name.c_str());
    m_typeSize = 64;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void* data, rtps::SerializedPayload_t* payload) override {
    const Sample& sample = *static_cast<Sample*>(data);
    payload->length = sample.size();
    std::memcpy(payload->data, sample.data(), sample.size());
    return true;
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* data) override {
    const auto bytes = std::as_bytes(std::span(payload->data, payload->length));
    static_cast<Sample*>(data)->assign(bytes.begin(), bytes.end());
    return true;
  }
  std::function<std::uint32_t()> getSerializedSizeProvider(void* data) override {
    return [data] { return static_cast<Sample*>(data)->size(); };
  }
  void* createData() override { return new Sample; }
  void deleteData(void* data) override { delete static_cast<Sample*>(data); }
  bool getKey(void* /*data*/, rtps::InstanceHandle_t* /*key*/, bool /*md5*/) override {
    return false;
  }
};

class Listener final : public DomainParticipantListener {
 public:
  void on_data_available(DataReader* reader) override {
    Sample sample;
    for (SampleInfo info; reader->take_next_sample(&sample, &info) == ReturnCode_t::RETCODE_OK;) {
      if (info.valid_data)
        print("message " + reader->get_topicdescription()->get_name() + " " + to_hex(sample));
    }
  }
  void on_publisher_discovery(DomainParticipant* /*own*/,
                              rtps::WriterDiscoveryInfo&& found) override {
    if (found.status == rtps::WriterDiscoveryInfo::DISCOVERED_WRITER)
      describe("writer ", found.info);
  }
  void on_subscriber_discovery(DomainParticipant* /*own*/,
                               rtps::ReaderDiscoveryInfo&& found) override {
    if (found.status == rtps::ReaderDiscoveryInfo::DISCOVERED_READER)
      describe("reader ", found.info);
  }

 private:
  static void describe(const char* kind, const auto& endpoint) {
    const std::vector<rtps::octet>& data = endpoint.m_qos.m_userData.data_vec();
    print(kind + endpoint.topicName().to_string() + " " + endpoint.typeName().to_string() + " " +
          to_hex(std::as_bytes(std::span(&endpoint.guid(), 1))) + " " +
          std::string(data.begin(), data.end()));
  }
};

template <class Qos>
Qos qos_for(const std::string& delivery, const std::string& user_data) {
  Qos qos;
  if (user_data != "-") qos.user_data().data_vec({user_data.begin(), user_data.end()});
  qos.reliability().kind =
      delivery == "best_effort" ? BEST_EFFORT_RELIABILITY_QOS : RELIABLE_RELIABILITY_QOS;
  qos.durability().kind =
      delivery == "latched" ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
  qos.history().depth = 10;
  qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  qos.data_sharing().off();
  return qos;
}

bool has_only_loopback() {
  struct if_nameindex* interfaces = if_nameindex();
  const bool alone =
      interfaces != nullptr && interfaces[0].if_index != 0 && interfaces[1].if_index == 0;
  if_freenameindex(interfaces);
  return alone;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2 || !has_only_loopback()) {
    print("usage, in a network namespace with only loopback: fast_dds_peer DOMAIN");
    return 2;
  }
  Listener listener;
  DomainParticipantQos qos;
  qos.transport().use_builtin_transports =
      false;  // Shared memory would reach outside the namespace.
  qos.transport().user_transports = {
      std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>()};
  DomainParticipant* participant = DomainParticipantFactory::get_instance()->create_participant(
      std::stoi(arguments[1]), qos, &listener, StatusMask::none());
  Publisher* publisher = participant->create_publisher({});
  Subscriber* subscriber = participant->create_subscriber({});
  std::map<std::string, DataWriter*> writers;
  print("ready");
  for (std::string verb, name, word; std::cin >> verb >> name >> word;) {
    if (verb == "echo") {
      print(name.append(" ").append(word));
      continue;
    }
    if (verb == "send") {
      Sample sample = from_hex(word);
      writers.at(name)->write(&sample);
      continue;
    }
    if (verb == "unsub") {
      subscriber->delete_datareader(subscriber->lookup_datareader(name));
      continue;
    }
    std::string delivery;
    std::string user_data;
    std::cin >> delivery >> user_data;
    if (participant->find_type(word).empty())
      participant->register_type(TypeSupport(new RawType(word)));
    Topic* topic = participant->create_topic(name, word, {});
    if (verb == "pub") {
      writers[name] =
          publisher->create_datawriter(topic, qos_for<DataWriterQos>(delivery, user_data));
    } else {
      subscriber->create_datareader(topic, qos_for<DataReaderQos>(delivery, user_data), &listener);
    }
  }
  participant->delete_contained_entities();
  DomainParticipantFactory::get_instance()->delete_participant(participant);
}
