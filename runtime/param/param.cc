#include "runtime/param/param.h"

#include <mutex>

#include "runtime/error.h"
#include "runtime/param/settings.h"
#include "runtime/param/value.h"

namespace halyard {
namespace {

/// Made by the first parameter's constructor, so it outlives them all.
std::vector<const Parameter*>& registry() {
  static std::vector<const Parameter*> parameters;
  return parameters;
}

/// Recursive because the list of parameter files is itself a parameter, and watchers read parameters.
std::recursive_mutex values_mutex;

}  // namespace

Parameter::Parameter(Description description) : description_(std::move(description)) { registry().push_back(this); }

Parameter::~Parameter() { std::erase(registry(), this); }

void Parameter::assign(Value value, Origin origin) const {
  store(value);
  value_ = std::move(value);
  origin_ = std::move(origin);
  resolved_.store(true, std::memory_order_release);  // Pairs with the load in `resolve`.
}

void Parameter::read_sources() const {
  const std::lock_guard lock(values_mutex);
  if (resolved_) return;
  if (const Setting* setting = strongest_setting(*this)) {
    assign(parse_value(description_, setting->value, setting->origin), setting->origin);
  } else {
    assign(description_.default_value, {});
  }
}

void Parameter::write(std::string_view text) const {
  if (description_.scope == Scope::startup) throw Error("parameter {} cannot change once the program runs", name());
  const std::lock_guard lock(values_mutex);
  const auto change = [this](const Value& value, const Origin& origin) {
    assign(value, origin);
    // A copy, since a callback may add watchers.
    for (const auto watchers = watchers_; const auto& watcher : watchers) {
      if (const auto callback = watcher.lock()) (*callback)();
    }
  };
  const Origin written{Source::written};
  const Value wanted = parse_value(description_, text, written);
  const Value old_value = value();
  const Origin old_origin = origin();
  try {
    change(wanted, written);
  } catch (const std::exception&) {
    // A watcher that cannot work with the value refuses it for all.
    change(old_value, old_origin);
    throw;
  }
}

Watch Parameter::on_change(std::function<void()> callback) const {
  Watch watch;
  watch.callback_ = std::make_shared<std::function<void()>>(std::move(callback));
  const std::lock_guard lock(values_mutex);
  // Sweeping only when full keeps the cost constant with a watcher on each of many communicators.
  if (watchers_.size() == watchers_.capacity()) {
    std::erase_if(watchers_, [](const auto& watcher) { return watcher.expired(); });
    watchers_.reserve(2 * watchers_.size());
  }
  watchers_.push_back(watch.callback_);
  return watch;
}

const std::vector<const Parameter*>& all_parameters() { return registry(); }

const Parameter* find_parameter(std::string_view name) {
  const std::string canonical = canonical_name(name);
  for (const Parameter* parameter : registry()) {
    if (answers_to(*parameter, canonical)) return parameter;
  }
  return nullptr;
}

void load_parameters() {
  for (const Parameter* parameter : registry()) parameter->value();
}

}  // namespace halyard
