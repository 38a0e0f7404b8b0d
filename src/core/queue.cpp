#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/error.hpp>
#include <trowel/core/queue.hpp>

#include <fmt/format.h>

#include <cctype>

namespace trowel {
namespace {
ExecutionSpace default_instance() {
  if (!Kokkos::is_initialized()) throw Error("trowel::Queue: Kokkos is not initialised");
  return {};
}
}  // namespace

std::string backend_name() {
  std::string name = ExecutionSpace::name();
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

Queue::Queue() : space_(default_instance()) {}

Queue::Queue(ExecutionSpace const& space) : space_(space) {}

Queue& Queue::operator=(Queue const& other) {
  if (this == &other) return *this;
  space_ = other.space_;
  stream_ = other.stream_;
  return *this;
}

void Queue::fence(char const* label) const { detail::labelled_fence(space_, label); }

#ifdef KOKKOS_ENABLE_CUDA
namespace {
void check(cudaError_t status, char const* call) {
  if (status != cudaSuccess) throw Error(fmt::format("trowel::{}: {}", call, cudaGetErrorString(status)));
}
}  // namespace

struct detail::NativeEvent {
  NativeEvent() { check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming), "Queue::record"); }
  NativeEvent(NativeEvent const&) = delete;
  NativeEvent& operator=(NativeEvent const&) = delete;
  ~NativeEvent() { cudaEventDestroy(handle); }

  cudaEvent_t handle{};
};

bool Event::done() const {
  if (!native_) return true;
  cudaError_t const status = cudaEventQuery(native_->handle);
  if (status == cudaErrorNotReady) return false;
  check(status, "Event::done");
  return true;
}

void Event::wait() const {
  if (native_) check(cudaEventSynchronize(native_->handle), "Event::wait");
}

Queue Queue::independent() {
  Queue queue;
  cudaStream_t stream{};
  // A blocking stream would wait for the default instance.
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "Queue::independent");
  queue.stream_.reset(stream, [](cudaStream_t owned) {
    cudaStreamSynchronize(owned);
    cudaStreamDestroy(owned);
  });
  queue.space_ = ExecutionSpace(stream);
  // Kokkos 3.4 clears an instance's flags on the default stream.
  check(cudaStreamSynchronize(nullptr), "Queue::independent");
  return queue;
}

Event Queue::record() const {
  Event event;
  event.native_ = std::make_shared<detail::NativeEvent>();
  check(cudaEventRecord(event.native_->handle, space_.cuda_stream()), "Queue::record");
  return event;
}

void Queue::wait(Event const& event) const {
  if (event.native_)
    check(cudaStreamWaitEvent(space_.cuda_stream(), event.native_->handle, 0), "Queue::wait");
}
#else
bool Event::done() const { return true; }

void Event::wait() const {}

Queue Queue::independent() { return {}; }

Event Queue::record() const {
  // Host launches have ended when they return. Another accelerator has no native event here, so it waits.
  if (detail::on_gpu) fence("trowel::core::record");
  return {};
}

void Queue::wait(Event const& /*event*/) const {}
#endif
}  // namespace trowel
