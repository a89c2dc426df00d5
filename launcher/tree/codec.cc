#include "launcher/tree/codec.h"

#include <algorithm>
#include <csignal>

#include "launcher/tree/fields.h"
#include "rmaps/host.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/little_endian.h"

namespace halyard::launcher {
namespace {

template <class T>
concept Sequence = requires(T value) {
  value.begin();
};
template <class T>
concept Resizable = requires(T value) {
  value.clear();
};

class Encoder {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::is_integral_v<T>) {
      const LittleEndian<T> ordered = value;
      bytes_.append(reinterpret_cast<const char*>(&ordered), sizeof ordered);
    } else if constexpr (Sequence<T>) {
      if constexpr (Resizable<T>) put(static_cast<std::uint32_t>(value.size()));
      for (const auto& item : value) put(item);
    } else {
      std::apply([this](const auto&... field) { (this->put(field), ...); }, fields_of(value));
    }
  }

  void put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }

  void put(const Message& message) {
    put(static_cast<std::uint8_t>(message.index()));
    std::visit([this](const auto& alternative) { put(alternative); }, message);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// What a value must be for the code that receives it to be safe. Ranks and nodes that depend on the job are checked
// where it is known.

constexpr int max_cpu_number = 1 << 20;

bool within(long long value, long long low, long long high) { return low <= value && value <= high; }
bool is_node(int node) { return within(node, Tree::root, rmaps::max_hosts); }
bool is_signal(int signal) { return within(signal, 1, NSIG - 1); }
bool are_cpus(const std::vector<int>& cpus) {
  return std::ranges::all_of(cpus, [](int cpu) { return within(cpu, 0, max_cpu_number); });
}

bool is_valid(const auto&) { return true; }
bool is_valid(Stream it) { return it <= Stream::err; }
bool is_valid(TopologyDetail it) { return it <= TopologyDetail::devices; }
bool is_valid(Device::Kind it) { return it <= Device::Kind::other; }
bool is_valid(Representation::LongDouble it) { return it <= Representation::LongDouble::quad; }
bool is_valid(const Exit& it) { return it.by_signal ? is_signal(it.code) : within(it.code, 0, 255); }
bool is_valid(const Contact& it) { return is_node(it.node) && !it.addresses.empty() && it.port != 0; }
bool is_valid(const IpAddress& it) { return it.version == 4 || it.version == 6; }
bool is_valid(const Ticket& it) { return is_node(it.node) && it.tree.radix >= 1 && it.patience_s >= 1; }
bool is_valid(const Envelope& it) { return it.from >= Tree::job && it.to >= Tree::everyone; }
bool is_valid(const RunAgent& it) { return is_node(it.node) && !it.command.empty(); }
bool is_valid(const Signalled& it) { return is_signal(it.signal); }
bool is_valid(const Signal& it) { return is_signal(it.signal); }
bool is_valid(const End& it) { return it.grace_ms >= 0; }
bool is_valid(const Quit& it) { return it.linger_ms >= 0; }
bool is_valid(const Failed& it) { return within(it.status, 1, 255); }
bool is_valid(const FenceReached& it) { return within(it.ranks, 1, rmaps::max_ranks); }
bool is_valid(const Program& it) { return !it.command.empty() && within(it.ranks, 0, rmaps::max_ranks); }
bool is_valid(const LocalRank& it) { return it.rank >= 0 && it.program >= 0 && are_cpus(it.cpus); }

bool is_valid(const JobPlan& it) {
  long long ranks = 0;
  for (const Program& program : it.programs) ranks += program.ranks;
  return ranks == it.job_size;
}

/// The objects of a level cover the threads, each once and in order.
bool is_valid(const Topology& it) {
  if (it.threads.empty() || !are_cpus(it.threads)) return false;
  for (std::size_t index = 0; index < it.levels.size(); ++index) {
    const auto level = static_cast<Level>(index);
    if (it.objects(level).empty() && level >= Level::l1cache && level <= Level::l3cache) continue;
    int covered = 0;
    for (const ThreadRange object : it.objects(level)) {
      if (object.first != covered || object.end <= covered) return false;
      covered = object.end;
    }
    if (covered != std::ssize(it.threads)) return false;
  }
  const auto is_measured = [&](const Device& each) { return each.distances.size() == it.objects(Level::numa).size(); };
  return it.objects(Level::hwthread).size() == it.threads.size() && it.objects(Level::machine).size() == 1 &&
         std::ranges::all_of(it.devices, is_measured);
}

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T whole() {
    T value{};
    get(value);
    expect(rest_.empty(), "has bytes left over");
    return value;
  }

 private:
  static void expect(bool holds, const char* fault) {
    if (!holds) throw Error("a message between the job's daemons {}", fault);
  }

  std::string_view take(std::size_t size) {
    expect(size <= rest_.size(), "is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <class T>
  T number() {
    return load<LittleEndian<T>>(reinterpret_cast<const std::byte*>(take(sizeof(T)).data()));
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number<std::uint8_t>());
    } else if constexpr (std::is_integral_v<T>) {
      value = number<T>();
    } else if constexpr (Resizable<T>) {
      for (auto count = number<std::uint32_t>(); count > 0; --count) get(value.emplace_back());
    } else if constexpr (Sequence<T>) {
      for (auto& item : value) get(item);
    } else {
      std::apply([this](auto&... field) { (this->get(field), ...); }, fields_of(value));
    }
    expect(is_valid(std::as_const(value)), "has a value out of range");
  }

  void get(bool& flag) {
    const auto byte = number<std::uint8_t>();
    expect(byte <= 1, "has a value out of range");
    flag = byte == 1;
  }

  void get(std::string& text) { text = take(number<std::uint32_t>()); }

  void get(Message& message) {
    get_alternative(message, number<std::uint8_t>(), std::make_index_sequence<std::variant_size_v<Message>>());
  }

  template <std::size_t... known>
  void get_alternative(Message& message, std::size_t index, std::index_sequence<known...>) {
    expect(((index == known && (get(message.emplace<known>()), true)) || ...), "is of no known kind");
  }

  std::string_view rest_;
};

std::string encoded(const auto& value) {
  Encoder encoder;
  encoder.put(value);
  return encoder.take();
}

}  // namespace

std::string encode(const Envelope& envelope) { return encoded(envelope); }
std::string encode(const Ticket& ticket) { return encoded(ticket); }
Envelope decode_envelope(std::string_view bytes) { return Decoder(bytes).whole<Envelope>(); }
Ticket decode_ticket(std::string_view bytes) { return Decoder(bytes).whole<Ticket>(); }

}  // namespace halyard::launcher
