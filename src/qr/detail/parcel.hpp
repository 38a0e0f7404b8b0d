#pragma once
#include <qr/detail/arena.hpp>
#include <qr/detail/shapes.hpp>
#include <trowel/core/memory.hpp>

#include <cstring>

namespace trowel::detail::qr {
/// Lists of tasks and indices that some launches read. A GPU gets them in one copy, a CPU reads them in
/// place.
class Parcel {
 public:
  /// Each list that is packed must be among `lists`.
  template <class... Lists>
  Parcel(Arena& on_host, Arena& on_device, Lists const&... lists) : on_host_(on_host), on_device_(on_device) {
    if (!on_gpu) return;
    std::size_t const bytes = (round_up(lists.size() * sizeof(lists[0]), alignment) + ...);
    host_ = on_host.take(bytes);
    device_ = on_device.take(bytes);
  }
  Parcel(Parcel const&) = delete;
  Parcel& operator=(Parcel const&) = delete;
  ~Parcel() {
    on_host_.give_back(host_);
    on_device_.give_back(device_);
  }

  template <class T>
  T* pack(std::vector<T>& list) {
    if (!on_gpu || list.empty()) return list.data();
    std::memcpy(host_.start + used_, list.data(), list.size() * sizeof(T));
    auto* const packed = reinterpret_cast<T*>(device_.start + used_);
    used_ += round_up(list.size() * sizeof(T), alignment);
    return packed;
  }

  void send(Queue const& queue) const { copy_bytes_to_device(queue, host_.start, device_.start, used_); }

 private:
  static constexpr int alignment = 16;
  Arena &on_host_, &on_device_;
  Block host_, device_;
  std::size_t used_ = 0;
};
}  // namespace trowel::detail::qr
