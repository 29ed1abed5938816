// The JSON form of the values that both events and reports hold. Include it from few files: it is
// slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "model/event.hpp"
#include "model/proven.hpp"

namespace gpuvet {

using Json = nlohmann::ordered_json;

/// Text that is not UTF-8 gets replacement characters. A negative `indent` gives one line.
std::string dump(const Json& json, int indent);

/// "0x0000001f"
std::string hex_word(Word word);
/// Throws std::invalid_argument unless `text` is a hex number.
std::uint64_t from_hex(const std::string& text);

/// Sets `value` from the member `key`, if there is one that is not null.
template <class Value>
void read_member(const Json& object, const char* key, Value& value) {
  const auto& members = object.get_ref<const Json::object_t&>();
  const auto found = members.find(key);
  if (found != members.end() && !found->second.is_null()) found->second.get_to(value);
}

#define GPUVET_DECLARE_JSON(Type)              \
  void to_json(Json& json, const Type& value); \
  void from_json(const Json& json, Type& value)  // NOLINT(bugprone-macro-parentheses)

#define GPUVET_WRITE_MEMBER(member) json[#member] = value.member;
#define GPUVET_READ_MEMBER(member) read_member(json, #member, value.member);

/// Makes a struct an object with the same member names.
#define GPUVET_DEFINE_JSON(Type, ...)                                                      \
  void to_json(Json& json, const Type& value) {                                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUVET_WRITE_MEMBER, __VA_ARGS__))            \
  }                                                                                        \
  void from_json(const Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUVET_READ_MEMBER, __VA_ARGS__))             \
  }

GPUVET_DECLARE_JSON(Verdict);
GPUVET_DECLARE_JSON(Code);
GPUVET_DECLARE_JSON(Reason);
GPUVET_DECLARE_JSON(DeviceKind);
GPUVET_DECLARE_JSON(Device);
GPUVET_DECLARE_JSON(Sample);
GPUVET_DECLARE_JSON(HealthReading);
GPUVET_DECLARE_JSON(Xid);
GPUVET_DECLARE_JSON(Reach);
GPUVET_DECLARE_JSON(Scrubbed);
GPUVET_DECLARE_JSON(Traces);
GPUVET_DECLARE_JSON(FaultCount);
GPUVET_DECLARE_JSON(Proven);

}  // namespace gpuvet

/// What is unknown is null.
template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(gpuvet::Json& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
  static void from_json(const gpuvet::Json& json, std::optional<Value>& value) {
    if (!json.is_null()) json.get_to(value.emplace());
  }
};

template <>
struct nlohmann::adl_serializer<gpuvet::Seconds> {
  static void to_json(gpuvet::Json& json, gpuvet::Seconds time) {
    json = std::round(time.count() * 1e9) / 1e9;
  }
  static void from_json(const gpuvet::Json& json, gpuvet::Seconds& time) {
    time = gpuvet::Seconds(json.get<double>());
  }
};
