#pragma once

#include <string>
#include <string_view>

#include "runtime/param/param.h"

// The text form of parameters' values.
namespace halyard {

/// Throws an error that names the parameter, the origin and what is allowed.
Parameter::Value parse_value(const Parameter::Description& parameter, std::string_view text, const Origin& origin);

/// Text that `parse_value` reads back as the same value.
std::string value_text(const Parameter::Description& parameter, const Parameter::Value& value);

/// Such as "an integer from 1 to 8".
std::string allowed_values(const Parameter::Description& parameter);

/// Such as "command line" or "file (/etc/openmpi-mca-params.conf:3)".
std::string origin_text(const Origin& origin);

/// Whether the text is one of the ways to write false.
bool means_off(std::string_view text);

}  // namespace halyard
