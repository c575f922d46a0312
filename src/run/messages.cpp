#include "run/messages.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace modqcd {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "messages hold numbers as they lie in memory");

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Item> ||
    std::is_same_v<T, std::complex<double>>;

/// The members of each structure that travels, for reading and writing alike.
template <class T>
auto members(T& x) {
  using Type = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Type, Order>) {
    return std::tie(x.group, x.action, x.item, x.peer, x.to_free);
  } else if constexpr (std::is_same_v<Type, Dataset>) {
    return std::tie(x.shape, x.values, x.attributes);
  } else if constexpr (std::is_same_v<Type, StepResults>) {
    return std::tie(x.rows, x.labels);
  } else if constexpr (std::is_same_v<Type, RunSummary>) {
    return std::tie(x.status, x.seconds, x.solving_fraction, x.evolving_seconds, x.chain_seconds);
  } else if constexpr (std::is_same_v<Type, comm::Failure>) {
    return std::tie(x.status, x.message);
  } else {
    return std::tie(x.seconds, x.results, x.progress, x.skipped_because, x.was_interrupted,
                    x.result_bytes);
  }
}

class Writer {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (Plain<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
    } else {
      std::apply([&](const auto&... member) { (put(member), ...); }, members(value));
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::map<std::string, T>& entries) {
    put(entries.size());
    for (const auto& [key, value] : entries) {
      put(key);
      put(value);
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class... T>
  void put(const std::variant<T...>& value) {
    put(value.index());
    std::visit([&](const auto& held) { put(held); }, value);
  }

  std::string bytes;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T get() {
    T value{};
    fill(value);
    return value;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Error("a control message is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <class T>
  void fill(T& value) {
    if constexpr (Plain<T>) {
      std::memcpy(static_cast<void*>(&value), take(sizeof(T)).data(), sizeof(T));
    } else {
      std::apply([&](auto&... member) { (fill(member), ...); }, members(value));
    }
  }
  void fill(std::string& text) { text = take(get<std::size_t>()); }
  template <class T>
  void fill(std::vector<T>& items) {
    for (auto left = get<std::size_t>(); left > 0; --left) items.push_back(get<T>());
  }
  template <class T>
  void fill(std::map<std::string, T>& entries) {
    for (auto left = get<std::size_t>(); left > 0; --left) fill(entries[get<std::string>()]);
  }
  template <class T>
  void fill(std::optional<T>& value) {
    if (get<bool>()) value = get<T>();
  }
  template <class... T>
  void fill(std::variant<T...>& value) {
    const auto wanted = get<std::size_t>();
    std::size_t index = 0;
    ((index++ == wanted ? fill(value.template emplace<T>()) : void()), ...);
  }

  std::string_view rest_;
};

template <class T>
std::string to_bytes(const T& message) {
  Writer writer;
  writer.put(message);
  return std::move(writer.bytes);
}

}  // namespace

std::string encode(const Instruction& instruction) {
  return to_bytes(instruction);
}

std::string encode(const Report& report) {
  return to_bytes(report);
}

Instruction decode_instruction(std::string_view bytes) {
  return Reader(bytes).get<Instruction>();
}

Report decode_report(std::string_view bytes) {
  return Reader(bytes).get<Report>();
}

}  // namespace modqcd
