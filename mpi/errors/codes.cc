#include "mpi/errors/codes.h"

#include <algorithm>
#include <array>
#include <map>
#include <new>

#include "mpi/api/errors.h"
#include "mpi/errors/classes.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

/// The messages of the latest failures. A code is `first_code + slot * class_limit + class`.
class RecentFailures {
 public:
  static constexpr int class_limit = 128;

  static bool covers(int code) { return code >= first_code && code < first_code + slots * class_limit; }

  int add(int error_class, std::string message) {
    const int slot = std::exchange(next_, (next_ + 1) % slots);
    failures_[slot] = {error_class, std::move(message)};
    return first_code + slot * class_limit + error_class;
  }

  std::optional<std::string> message(int code) const {
    const Failure& failure = failures_[(code - first_code) / class_limit];
    return failure.error_class == code % class_limit ? std::optional(failure.message) : std::nullopt;
  }

 private:
  static constexpr int first_code = 2048;  // Above the classes of the tool interface.
  static constexpr int slots = (MPI_ERR_LASTCODE - first_code) / class_limit;
  static_assert(first_code % class_limit == 0);

  struct Failure {
    int error_class = MPI_SUCCESS;
    std::string message;
  };

  std::array<Failure, slots> failures_;
  int next_ = 0;
};

/// A class or code that the application has added. A class is its own `error_class`.
struct AddedCode {
  int error_class;
  std::optional<std::string> text;
};

RecentFailures& recent_failures() {
  static auto& failures = *new RecentFailures;
  return failures;
}

std::map<int, AddedCode>& added_codes() {
  static auto& codes = *new std::map<int, AddedCode>;
  return codes;
}

int unused_code() { return (added_codes().empty() ? MPI_ERR_LASTCODE : added_codes().rbegin()->first) + 1; }

AddedCode& added_code(int code, const char* name) {
  const auto found = added_codes().find(code);
  if (found == added_codes().end())
    throw MpiError(MPI_ERR_ARG, "{} is {}, which the application has not added", name, code);
  return found->second;
}

void remove_added(int code) {
  if (added_codes().at(code).text) {
    throw MpiError(MPI_ERR_ARG, "{} still has a string", code).note("call MPI_Remove_error_string first");
  }
  added_codes().erase(code);
}

int plain_code(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const MpiError*>(&failure)) return error->code();
  return dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ? MPI_ERR_NO_MEM : MPI_ERR_OTHER;
}

template <class T>
T require_known(std::optional<T> answer, int code) {
  if (!answer) throw MpiError(MPI_ERR_ARG, "errorcode is {}, which is no error code", code);
  return *std::move(answer);
}

}  // namespace

int error_code_for(const std::exception& failure, const char* function) noexcept {
  const int code = plain_code(failure);
  // Applications compare with these two directly.
  if (code == MPI_ERR_IN_STATUS || code == MPI_ERR_PENDING) return code;
  if (code <= MPI_SUCCESS || code >= RecentFailures::class_limit) return code;
  if (dynamic_cast<const CallbackError*>(&failure) != nullptr) return code;
  try {
    const AlwaysLocked lock;
    return recent_failures().add(code, describe_failure(failure, function));
  } catch (const std::bad_alloc&) {
    return code;
  }
}

std::string describe_failure(const std::exception& failure, const char* function) {
  const int error_class = class_of(plain_code(failure)).value_or(MPI_ERR_UNKNOWN);
  const std::string kind =
      describe_standard_class(error_class).value_or(halyard::format("error class {}", error_class));
  return halyard::format("{}: {}: {}", function, kind, failure.what());
}

std::optional<int> class_of(int code) {
  if (const auto found = added_codes().find(code); found != added_codes().end()) return found->second.error_class;
  const int error_class = RecentFailures::covers(code) ? code % RecentFailures::class_limit : code;
  if (!describe_standard_class(error_class) || (error_class == MPI_SUCCESS && code != MPI_SUCCESS)) return std::nullopt;
  return error_class;
}

std::optional<std::string> describe_code(int code) {
  const auto error_class = class_of(code);
  if (!error_class) return std::nullopt;
  if (code > MPI_ERR_LASTCODE) return added_codes().at(code).text.value_or("");
  if (RecentFailures::covers(code)) {
    if (auto message = recent_failures().message(code)) return message;
  }
  return describe_standard_class(*error_class);
}

int last_used_code() {
  int last = MPI_ERR_LASTCODE;
  for (const auto& [code, added] : added_codes()) last = std::max(last, added.error_class);
  return last;
}

int error_class(int errorcode) { return require_known(class_of(errorcode), errorcode); }

int error_string(int errorcode, std::span<char> string) {
  return copy_string(require_known(describe_code(errorcode), errorcode), string);
}

int add_error_class() {
  const int code = unused_code();
  added_codes()[code].error_class = code;
  return code;
}

int add_error_code(int errorclass) {
  if (errorclass == MPI_SUCCESS || class_of(errorclass) != errorclass) {
    throw MpiError(MPI_ERR_ARG, "errorclass is {}, which is no error class", errorclass);
  }
  const int code = unused_code();
  added_codes()[code].error_class = errorclass;
  return code;
}

void add_error_string(int errorcode, std::string_view string) {
  if (string.size() > MPI_MAX_ERROR_STRING) {
    throw MpiError(MPI_ERR_ARG, "string has {} characters, but may have at most {}", string.size(),
                   MPI_MAX_ERROR_STRING);
  }
  added_code(errorcode, "errorcode").text = string;
}

void remove_error_class(int errorclass) {
  if (added_code(errorclass, "errorclass").error_class != errorclass) {
    throw MpiError(MPI_ERR_ARG, "errorclass is {}, which is a code and not a class", errorclass);
  }
  for (const auto& [code, added] : added_codes()) {
    if (added.error_class == errorclass && code != errorclass) {
      throw MpiError(MPI_ERR_ARG, "class {} still has the code {}", errorclass, code)
          .note("call MPI_Remove_error_code first");
    }
  }
  remove_added(errorclass);
}

void remove_error_code(int errorcode) {
  if (added_code(errorcode, "errorcode").error_class == errorcode) {
    throw MpiError(MPI_ERR_ARG, "errorcode is {}, which is a class and not a code", errorcode);
  }
  remove_added(errorcode);
}

void remove_error_string(int errorcode) {
  auto& text = added_code(errorcode, "errorcode").text;
  if (!text) throw MpiError(MPI_ERR_ARG, "errorcode is {}, which has no string", errorcode);
  text.reset();
}

}  // namespace halyard::mpi
