#include "raw_type.hpp"

#include <dds/ddsi/ddsi_keyhash.h>
#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/q_radmin.h>

namespace grouser::bridge {
namespace {

struct RawType : ddsi_sertype {
  std::size_t max_size = 0;
};

struct RawSample : ddsi_serdata {
  SharedBytes bytes;
};

std::size_t max_size_of(const ddsi_sertype* type) {
  return static_cast<const RawType*>(type)->max_size;
}
const SharedBytes& bytes_of(const ddsi_serdata* sample) {
  return static_cast<const RawSample*>(sample)->bytes;
}

ddsi_serdata* make_sample(const ddsi_sertype* type, ddsi_serdata_kind kind, SharedBytes bytes) {
  // Even a sample that only tells of its writer's leaving is sent with a header.
  if (kind != SDK_DATA) bytes = std::make_shared<ros::Bytes>(ros::cdr::Writer().finish());
  auto* sample = new RawSample{{}, std::move(bytes)};
  ddsi_serdata_init(sample, type, kind);
  return sample;
}

ddsi_serdata* from_fragments(const ddsi_sertype* type, ddsi_serdata_kind kind,
                             const nn_rdata* fragment, std::size_t size) {
  if (size > max_size_of(type)) return make_sample(type, kind, nullptr);
  const auto bytes = std::make_shared<ros::Bytes>();
  bytes->reserve(size);
  // Fragments come in order, and may overlap.
  for (; fragment != nullptr && fragment->min <= bytes->size(); fragment = fragment->nextfrag) {
    const std::size_t end = std::min<std::size_t>(fragment->maxp1, size);
    if (end <= bytes->size()) continue;
    const auto* payload = reinterpret_cast<const std::byte*>(
        NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment)));
    bytes->insert(bytes->end(), payload + (bytes->size() - fragment->min),
                  payload + (end - fragment->min));
  }
  return make_sample(type, kind, bytes);
}

ddsi_serdata* from_pieces(const ddsi_sertype* type, ddsi_serdata_kind kind,
                          ddsrt_msg_iovlen_t count, const ddsrt_iovec_t* pieces, std::size_t size) {
  if (size > max_size_of(type)) return make_sample(type, kind, nullptr);
  const auto bytes = std::make_shared<ros::Bytes>();
  for (const ddsrt_iovec_t& piece : std::span(pieces, count)) {
    const auto* start = static_cast<const std::byte*>(piece.iov_base);
    bytes->insert(bytes->end(), start, start + piece.iov_len);
  }
  return make_sample(type, kind, bytes);
}

constexpr ddsi_serdata_ops sample_operations() {
  ddsi_serdata_ops ops = {};
  ops.eqkey = [](const ddsi_serdata*, const ddsi_serdata*) { return true; };
  ops.get_size = [](const ddsi_serdata* sample) {
    return static_cast<std::uint32_t>(bytes_of(sample) ? bytes_of(sample)->size() : 0);
  };
  ops.from_ser = from_fragments;
  ops.from_ser_iov = from_pieces;
  ops.from_keyhash = [](const ddsi_sertype* type, const ddsi_keyhash*) {
    return make_sample(type, SDK_KEY, nullptr);
  };
  ops.from_sample = [](const ddsi_sertype* type, ddsi_serdata_kind kind, const void* bytes) {
    return make_sample(type, kind,
                       kind == SDK_DATA ? *static_cast<const SharedBytes*>(bytes) : nullptr);
  };
  ops.to_ser = [](const ddsi_serdata* sample, std::size_t start, std::size_t size, void* out) {
    std::memcpy(out, bytes_of(sample)->data() + start, size);
  };
  ops.to_ser_ref = [](const ddsi_serdata* sample, std::size_t start, std::size_t size,
                      ddsrt_iovec_t* piece) {
    *piece = {const_cast<std::byte*>(bytes_of(sample)->data()) + start, size};
    return ddsi_serdata_ref(sample);
  };
  ops.to_ser_unref = [](ddsi_serdata* sample, const ddsrt_iovec_t*) { ddsi_serdata_unref(sample); };
  ops.to_sample = [](const ddsi_serdata* sample, void* bytes, void**, void*) {
    *static_cast<SharedBytes*>(bytes) = bytes_of(sample);
    return true;
  };
  ops.to_untyped = [](const ddsi_serdata* sample) {
    ddsi_serdata* key = make_sample(sample->type, SDK_KEY, nullptr);
    key->type = nullptr;
    return key;
  };
  ops.untyped_to_sample = [](const ddsi_sertype*, const ddsi_serdata*, void*, void**, void*) {
    return true;
  };
  ops.free = [](ddsi_serdata* sample) { delete static_cast<RawSample*>(sample); };
  ops.print = [](const ddsi_sertype*, const ddsi_serdata*, char* text, std::size_t) {
    *text = '\0';
    return std::size_t{0};
  };
  ops.get_keyhash = [](const ddsi_serdata*, ddsi_keyhash* hash, bool) { *hash = {}; };
  return ops;
}

constexpr ddsi_sertype_ops type_operations() {
  ddsi_sertype_ops ops = {};
  ops.version = ddsi_sertype_v0;
  ops.free = [](ddsi_sertype* type) {
    ddsi_sertype_fini(type);
    delete static_cast<RawType*>(type);
  };
  // Samples are always the caller's own, never on loan.
  ops.zero_samples = [](const ddsi_sertype*, void*, std::size_t) {};
  ops.realloc_samples = [](void**, const ddsi_sertype*, void*, std::size_t, std::size_t) {
    std::abort();
  };
  ops.free_samples = [](const ddsi_sertype*, void**, std::size_t, dds_free_op_t) {};
  ops.equal = [](const ddsi_sertype* a, const ddsi_sertype* b) {
    return max_size_of(a) == max_size_of(b);
  };
  ops.hash = [](const ddsi_sertype* type) { return static_cast<std::uint32_t>(max_size_of(type)); };
  return ops;
}

constexpr ddsi_serdata_ops sample_ops = sample_operations();
constexpr ddsi_sertype_ops type_ops = type_operations();

}  // namespace

dds_entity_t create_raw_topic(dds_entity_t participant, const std::string& name,
                              const std::string& type, std::size_t max_size) {
  ddsi_sertype* raw = new RawType{{}, max_size};
  ddsi_sertype_init_flags(raw, type.c_str(), &type_ops, &sample_ops,
                          DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  raw->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
  const dds_entity_t topic =
      dds_create_topic_sertype(participant, name.c_str(), &raw, nullptr, nullptr, nullptr);
  if (topic < 0) ddsi_sertype_unref(raw);
  return topic;
}

}  // namespace grouser::bridge
