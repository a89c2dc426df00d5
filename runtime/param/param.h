#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/bytes.h"
#include "runtime/owned.h"
#include "runtime/param/selection.h"

namespace halyard {

/// Who may change a parameter while the program runs.
enum class Scope { startup, local, same_on_all_ranks };

/// Where a value came from, in rising precedence.
enum class Source { built_in, system_file, user_file, tune_file, environment, command_line, override_file, written };

struct Origin {
  Source source = Source::built_in;
  /// "PATH:LINE" for a file, the variable's name for the environment.
  std::string place = {};
};

/// Keeps a callback of `on_change` alive.
class Watch {
 public:
  Watch() = default;
  Watch(Watch&&) = default;
  Watch& operator=(Watch&&) = default;

 private:
  friend class Parameter;
  std::shared_ptr<std::function<void()>> callback_;
};

/// A parameter of any type, as the registry, halyard_info and MPI_T see it.
class Parameter : Pinned {
 public:
  enum class Type { boolean, integer, size, enumeration, string, selection };

  /// Text for strings and selections, else a number.
  struct Value {
    std::int64_t number = 0;
    std::string text = {};
  };
  struct Choice {
    std::string_view name;
    std::int64_t number;
  };
  struct Description {
    std::string name;
    std::string help;
    Type type;
    Value default_value;
    std::int64_t min;
    std::int64_t max;
    std::vector<Choice> choices;
    int level;
    Scope scope;
    std::vector<std::string_view> synonyms;
    void (*check)(std::string_view);
  };

  const Description& description() const { return description_; }
  const std::string& name() const { return description_.name; }
  const Value& value() const { return resolve(), value_; }
  const Origin& origin() const { return resolve(), origin_; }
  /// Whether anything but the default gave the value.
  bool is_set() const { return origin().source != Source::built_in; }

  /// Changes the value and tells the watchers. Throws if the text is bad or the scope is `startup`.
  void write(std::string_view text) const;
  /// Calls back after each later write, until the result dies.
  [[nodiscard]] Watch on_change(std::function<void()> callback) const;
  /// Makes the next read consult the sources again.
  void forget() const { resolved_ = false; }

 protected:
  explicit Parameter(Description description);
  ~Parameter();

  void resolve() const {
    if (!resolved_.load(std::memory_order_acquire)) read_sources();
  }

 private:
  virtual void store(const Value& value) const = 0;
  void read_sources() const;
  void assign(Value value, Origin origin) const;

  Description description_;
  mutable std::atomic<bool> resolved_ = false;
  mutable Value value_;
  mutable Origin origin_;
  mutable std::vector<std::weak_ptr<std::function<void()>>> watchers_;
};

template <class T>
struct ParamDeclaration {
  using Number = std::conditional_t<std::is_same_v<T, std::size_t>, std::size_t, int>;
  struct Range {
    Number min = std::numeric_limits<Number>::min();
    Number max = std::numeric_limits<Number>::max();
  };
  struct Choice {
    std::string_view name;
    T value;
  };

  /// FRAMEWORK_COMPONENT_WHAT, under Open MPI's name where it has one.
  std::string name;
  std::string help;
  T default_value = {};
  /// Inclusive.
  Range range = {};
  /// An enumeration's values. Of two names for one value, the first is shown.
  std::vector<Choice> choices = {};
  /// 1 to 3 for users, 4 to 6 for tuners, 7 to 9 for developers.
  int level = 3;
  Scope scope = Scope::startup;
  std::vector<std::string_view> synonyms = {};
  /// For a string with a syntax of its own: throws an `Error` that says what is wrong with it.
  void (*check)(std::string_view) = nullptr;
};

/// Declared at namespace scope, beside the code that it steers. That one declaration feeds `--mca`, the environment,
/// files, halyard_info and the manual. T is bool, int, std::size_t, std::string, Selection or an enumeration.
template <class T>
class Param final : public Parameter {
 public:
  explicit Param(const ParamDeclaration<T>& declaration) : Parameter(describe(declaration)) {}

  /// The first call consults the sources, and throws if they hold a bad value.
  const T& get() const { return resolve(), typed_; }

 private:
  static constexpr Type type() {
    if (std::is_same_v<T, bool>) return Type::boolean;
    if (std::is_same_v<T, int>) return Type::integer;
    if (std::is_same_v<T, std::size_t>) return Type::size;
    if (std::is_enum_v<T>) return Type::enumeration;
    return std::is_same_v<T, Selection> ? Type::selection : Type::string;
  }

  /// Sizes stop at the largest signed number, so that one type holds every number.
  template <class Number>
  static std::int64_t widen(Number number) {
    if constexpr (std::is_same_v<Number, std::size_t>) number = std::min<std::size_t>(number, INT64_MAX);
    return static_cast<std::int64_t>(number);
  }

  static Value erase_type(const T& value) {
    if constexpr (type() == Type::string) {
      return {.text = value};
    } else if constexpr (type() == Type::selection) {
      return {.text = value.text()};
    } else {
      return {.number = widen(value)};
    }
  }

  static Description describe(const ParamDeclaration<T>& it) {
    std::vector<Choice> choices;
    for (const auto& choice : it.choices) choices.push_back({choice.name, erase_type(choice.value).number});
    return {it.name,
            it.help,
            type(),
            erase_type(it.default_value),
            widen(it.range.min),
            widen(it.range.max),
            choices,
            it.level,
            it.scope,
            it.synonyms,
            it.check};
  }

  void store(const Value& value) const override {
    if constexpr (std::is_class_v<T>) {
      typed_ = T(value.text);
    } else {
      typed_ = static_cast<T>(value.number);
    }
  }

  mutable T typed_ = {};
};

/// Every parameter that is linked into this program, in no particular order.
const std::vector<const Parameter*>& all_parameters();

/// By name or synonym. Null if there is none.
const Parameter* find_parameter(std::string_view name);

/// Gives every parameter its value now, so that a bad one is reported at the start.
void load_parameters();

}  // namespace halyard
