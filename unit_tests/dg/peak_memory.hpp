#pragma once
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace trowel::dg::fixtures {
/// The most bytes that Views allocated during `work` hold at one time, but for those labelled `ignored`.
inline double peak_bytes(std::function<void()> const& work, std::string const& ignored = "") {
  namespace tools = Kokkos::Tools::Experimental;
  // Callbacks cannot capture.
  static std::map<void const*, std::uint64_t> sizes;
  static std::uint64_t held, peak;
  static std::string ignored_label;
  ignored_label = ignored;
  sizes.clear();
  held = peak = 0;
  tools::EventSet const saved = tools::get_callbacks();
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const* address, std::uint64_t bytes) {
        if (label != ignored_label) peak = std::max(peak, held += sizes[address] = bytes);
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const*, void const* address, std::uint64_t) {
        held -= sizes[address];
        sizes.erase(address);
      });
  work();
  tools::set_callbacks(saved);
  return static_cast<double>(peak);
}
}  // namespace trowel::dg::fixtures
