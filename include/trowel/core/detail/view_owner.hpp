#pragma once
#include <trowel/core/spaces.hpp>

#include <string>

namespace trowel::detail {
/// Shares a View's allocation without its type. It gives the label on demand, since copying a label
/// allocates.
class ViewOwner {
 public:
  ViewOwner() = default;

  template <class View>
  static ViewOwner of(View const& view) {
    ViewOwner owner;
    owner.tracker_ = view.impl_track();
    owner.label_of_ = [](Tracker const& tracker) {
      return tracker.template get_label<typename View::memory_space>();
    };
    return owner;
  }

  std::string label() const { return label_of_ ? label_of_(tracker_) : ""; }

 private:
  using Tracker = Kokkos::Impl::SharedAllocationTracker;
  Tracker tracker_;
  std::string (*label_of_)(Tracker const&) = nullptr;
};
}  // namespace trowel::detail
