// Device memory beside a host model of it, so that a test sees every byte that a call writes or spares.
#pragma once
#include <support/support.hpp>
#include <trowel/fields.hpp>

#include <algorithm>
#include <cstring>

namespace trowel::test {
template <int Size>
struct Bytes {
  unsigned char bytes[Size];
};

template <class T>
T random_bits(reference::Random& random) {
  T value;
  auto* const bytes = reinterpret_cast<unsigned char*>(&value);
  for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = static_cast<unsigned char>(random.bits());
  return value;
}

template <class T>
using Strided = Kokkos::View<T***, Kokkos::LayoutStride>;

class Arena {
 public:
  Arena(Queue const& queue, std::size_t bytes) : queue_(queue), model_(bytes) {
    reference::Random random(bytes);
    for (char& byte : model_) byte = static_cast<char>(random.bits());
    device_ = to_device(queue, "test::arena", model_);
  }

  template <class T>
  T* at(std::size_t byte) const {
    return reinterpret_cast<T*>(device_.data() + byte);
  }

  template <class T>
  Span<T> span(std::size_t byte, std::size_t size) const {
    return Span<T>(at<T>(byte), size);
  }

  /// The model of an element of a View into the arena.
  template <class View>
  char* model(View const& view, std::size_t position) {
    std::size_t offset = 0;
    for (unsigned r = 0; r != View::rank; ++r) {
      offset += position % view.extent(r) * view.stride(r);
      position /= view.extent(r);
    }
    return model_.data() + (reinterpret_cast<char const*>(view.data() + offset) - device_.data());
  }

  /// Fills the model, element by element, and returns the item that does the same on the device.
  template <class View>
  FillItem expect_fill(View const& view, typename View::value_type const& value) {
    for (std::size_t i = 0; i < view.size(); ++i) std::memcpy(model(view, i), &value, sizeof(value));
    return {view, value};
  }

  testing::AssertionResult matches() const {
    auto const actual = to_host(queue_, device_);
    if (actual == model_) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "the first wrong byte is "
           << std::mismatch(actual.begin(), actual.end(), model_.begin()).first - actual.begin();
  }

 private:
  Queue queue_;
  std::vector<char> model_;
  Span<char> device_;
};

/// A box of the given extents whose axes lie in memory in a random order, with random gaps.
inline Kokkos::LayoutStride random_layout(reference::Random& random, int n0, int n1, int n2) {
  int const extents[] = {n0, n1, n2};
  int strides[3] = {}, stride = 1 + random.below(2);
  for (int k = 0, axis = random.below(3), step = 1 + random.below(2); k < 3; ++k, axis = (axis + step) % 3) {
    strides[axis] = stride;
    stride = stride * std::max(extents[axis], 1) + random.below(2) * random.below(4);
  }
  return Kokkos::LayoutStride(n0, strides[0], n1, strides[1], n2, strides[2]);
}
}  // namespace trowel::test
