#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "runtime/error.h"
#include "runtime/param/settings.h"

namespace halyard {

/// Each test runs in an empty folder, which is also its home and its system folder, with no parameter set.
class InScratchFolder : public ::testing::Test {
 protected:
  void SetUp() override {
    folder_ = ::testing::TempDir() + "halyard-XXXXXX";
    ASSERT_NE(::mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
    std::filesystem::create_directory(".openmpi");
    ::setenv("HOME", folder_.c_str(), 1);
    ::setenv("OPAL_SYSCONFDIR", folder_.c_str(), 1);
    reset_settings();
  }
  void TearDown() override {
    for (const std::string& name : variables_) ::unsetenv(name.c_str());
    std::filesystem::current_path(start_);
    std::filesystem::remove_all(folder_);
  }

  static void write(const std::string& path, std::string_view text) { std::ofstream(path, std::ios::binary) << text; }

  /// Until the test ends.
  void set_variable(const std::string& name, const std::string& value) {
    ::setenv(name.c_str(), value.c_str(), 1);
    variables_.insert(name);
    reset_settings();
  }

 private:
  std::filesystem::path start_ = std::filesystem::current_path();
  std::string folder_;
  std::set<std::string> variables_;
};

/// Succeeds if the action throws an `Error` whose text has every one of the phrases.
::testing::AssertionResult fails_with(const auto& action, std::initializer_list<std::string_view> phrases) {
  try {
    action();
  } catch (const Error& error) {
    for (const std::string_view phrase : phrases) {
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos) {
        return ::testing::AssertionFailure() << "no \"" << phrase << "\" in: " << error.what();
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace halyard
