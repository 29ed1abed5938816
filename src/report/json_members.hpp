// One list of a type's members serves both to save it and to read it back, so that none can be
// forgotten on the way. Include it from few files: it is slow to compile.
#pragma once

#include <fmt/format.h>

#include <concepts>

#include "report/json_parser.hpp"
#include "report/report.hpp"

namespace gpuvet {

GPUVET_DECLARE_JSON(Report);

class MemberWriter {
 public:
  explicit MemberWriter(Json& json) : members_((json = Json::object()).get_ref<Json::object_t&>()) {
    // The keys are const, so an object that grows copies all that it holds.
    members_.reserve(kRoom);
  }

  void operator()(const char* key, const auto& value) { members_.emplace_back(key, value); }
  void required(const char* key, const auto& value) { (*this)(key, value); }
  /// One that is written for other programs, and not read back.
  void derived(const char* key, const auto& value) { (*this)(key, value); }
  void hex(const char* key, std::optional<std::uint64_t> value) {
    (*this)(key, value ? Json(fmt::format("{:#x}", *value)) : Json());
  }

 private:
  static constexpr std::size_t kRoom = 32;
  Json::object_t& members_;
};

/// Throws std::invalid_argument, with the path to the member that is wrong.
class MemberReader {
 public:
  explicit MemberReader(const Json& json) : json_(json) {
    if (!json.is_object()) throw std::invalid_argument("it is not an object");
  }

  void operator()(const char* key, auto& value) const {
    within(key, [&] { read_member(json_, key, value); });
  }
  void required(const char* key, auto& value) const {
    const auto found = json_.find(key);
    if (found == json_.end()) throw std::invalid_argument(fmt::format("{} is missing", key));
    within(key, [&] { found->get_to(value); });
  }
  void derived(const char* /*key*/, const auto& /*value*/) const {}
  void hex(const char* key, std::optional<std::uint64_t>& value) const {
    std::optional<std::string> text;
    (*this)(key, text);
    if (text) within(key, [&] { value = from_hex(*text); });
  }

 private:
  static void within(const char* key, const auto& read) {
    try {
      read();
    } catch (const std::exception& error) {
      throw std::invalid_argument(fmt::format("{}: {}", key, cause_of(error)));
    }
  }

  const Json& json_;
};

/// Begins the list for `Type`: a body that calls `member` with each key, and its part of `value`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUVET_JSON_MEMBERS(Type, value)                                                     \
  template <class Member, class Value>                                                       \
    requires std::same_as<const Value, const Type>                                           \
  void list_members(Member member, Value& value);                                            \
  void to_json(Json& json, const Type& value) { list_members(MemberWriter(json), value); }   \
  void from_json(const Json& json, Type& value) { list_members(MemberReader(json), value); } \
  template <class Member, class Value>                                                       \
    requires std::same_as<const Value, const Type>                                           \
  void list_members(Member member, Value& value)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace gpuvet
