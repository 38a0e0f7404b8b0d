#pragma once

namespace trowel::detail {}

/// The module's internals. They hide core's from code in trowel::dg, so those are made visible here too.
namespace trowel::dg::detail {
using namespace trowel::detail;
}
