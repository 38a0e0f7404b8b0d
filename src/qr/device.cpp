#include <qr/detail/blas.hpp>
#include <qr/detail/device.hpp>
#include <qr/detail/front_kernels.hpp>
#include <qr/detail/panel_kernel.hpp>
#include <trowel/core/memory.hpp>

#include <atomic>
#include <cstring>
#include <exception>
#include <limits>

namespace trowel::detail::qr {
namespace {
/// Enough warps to fill the bus to the host, and few enough to leave the GPU to the other queue.
constexpr int transfer_teams = 512;

template <class Space>
std::shared_ptr<void> allocate_in(char const* label, std::size_t bytes) {
  try {
    return {Kokkos::kokkos_malloc<Space>(label, bytes),
            [](void* start) { Kokkos::kokkos_free<Space>(start); }};
  } catch (std::exception const&) {
    throw OutOfMemory(label, bytes);
  }
}

template <class Task, class Work>
void launch_tasks(Queue const& queue, Task const* tasks, std::size_t count, Work const& work,
                  int most_gpu_teams = std::numeric_limits<int>::max()) {
  if (count == 0) return;
  int const teams = std::min(static_cast<int>(count), on_gpu ? most_gpu_teams : queue.space().concurrency());
  int next = teams;
  launch_teams<Work::threads * warp_lanes>(
      queue, {teams, Work::threads, warp_lanes, Work::scratch_values * sizeof(double)},
      TaskListKernel<Task, Work>{tasks, static_cast<int>(count), &next, work});
}
}  // namespace

Machine machine_of(Queue const& queue) {
  return {on_gpu, on_gpu ? 1 : queue.space().concurrency(), has_blas()};
}

std::shared_ptr<void> allocate_on_device(std::size_t bytes) {
  return allocate_in<MemorySpace>("trowel::qr::fronts (a memory budget cuts them into stages)", bytes);
}

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  return allocate_in<PinnedSpace>("trowel::qr::factors", bytes);
}

void for_each_on_host(int count, std::function<void(int)> const& work) {
  if (count <= 1) return count == 1 ? work(0) : void();
  std::atomic<int> next{0};
  std::atomic<bool> has_failed{false};
  std::exception_ptr failure;
  Kokkos::DefaultHostExecutionSpace const host;
  Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> const threads(host, 0,
                                                                       std::min(count, host.concurrency()));
  Kokkos::parallel_for("trowel::qr::host_tasks", threads, [&](int /*thread*/) {
    try {
      for (int i = next++; i < count; i = next++) work(i);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

struct Device::State {
  /// The copies of the lists that some launches read, on the host and on the device.
  using Parcel = std::vector<std::pair<Block, Block>>;

  explicit State(Queue const& callers) : queue(callers) {}

  /// Enqueues a copy of `list`, which lives until `parcel` is discarded. A CPU reads the list itself.
  template <class T>
  T const* send(std::vector<T> const& list, Parcel& parcel) {
    if (!on_gpu || list.empty()) return list.data();
    std::size_t const bytes = list.size() * sizeof(T);
    auto const& [host, device] = parcel.emplace_back(host_lists.take(bytes), device_lists.take(bytes));
    std::memcpy(host.start, list.data(), bytes);
    copy_bytes_to_device(queue, host.start, device.start, bytes);
    return reinterpret_cast<T const*>(device.start);
  }

  void discard(Parcel& parcel) {
    for (auto const& [host, device] : parcel) {
      host_lists.give_back(host);
      device_lists.give_back(device);
    }
    parcel.clear();
  }

  void factorize_panels(Round const& round, Parcel& parcel, unsigned* results) {
    launch_tasks(queue, send(round.whole_panels, parcel), round.whole_panels.size(), WholePanelWork{results});
    if (round.panel_slabs.empty()) return;
    PanelTask const* const slabs = send(round.panel_slabs, parcel);
    TeamShape const shape{static_cast<std::int64_t>(round.panel_slabs.size()), panel_width, warp_lanes,
                          PanelStepKernel::scratch_bytes};
    int width = 0;
    for (PanelTask const& slab : round.panel_slabs) width = std::max(width, slab.width);
    for (int step = 0; step <= width; ++step)
      launch_teams<panel_width * warp_lanes>(queue, shape, PanelStepKernel{slabs, results, step});
  }

  void update_large(std::vector<UpdateTask> const& tasks, Event const& factorized) const {
    if (tasks.empty()) return;
    if (!on_gpu)
      return for_each_on_host(static_cast<int>(tasks.size()), [&](int i) { update_by_blas(tasks[i]); });
    blas_queue.wait(factorized);
    for (UpdateTask const& task : tasks) update_by_blas(task);
    queue.wait(blas_queue.record());
  }

  Queue queue, transfer_queue = Queue::independent();
  Queue blas_queue;  ///< Kokkos Kernels 3.4 knows only the default instance.
  SingleThreadedBlas single_threaded_blas;
  Arena host_lists{allocate_on_host, on_gpu ? 4 << 20 : 0}, device_lists{allocate_on_device, 4 << 20};
  std::vector<std::shared_ptr<void>> shared;
  std::map<int, std::pair<Event, Parcel>> shipments;
  int next_ticket = 0;
};

Device::Device(Queue const& queue) : state_(std::make_unique<State>(queue)) {}

Device::~Device() {
  state_->queue.fence("trowel::qr::factorize");
  state_->transfer_queue.fence("trowel::qr::factorize");
}

void const* Device::share_bytes(void const* values, std::size_t bytes) {
  if (!on_gpu || bytes == 0) return values;
  void* const copy = state_->shared.emplace_back(allocate_in<MemorySpace>("trowel::qr::matrix", bytes)).get();
  copy_bytes_to_device(state_->queue, values, copy, bytes);
  return copy;
}

void Device::run(Round& round) {
  State& state = *state_;
  State::Parcel parcel;
  MoveWork const move{state.send(round.indices, parcel)};
  launch_tasks(state.queue, state.send(round.clears, parcel), round.clears.size(), move);
  launch_tasks(state.queue, state.send(round.rows, parcel), round.rows.size(), move);
  launch_tasks(state.queue, state.send(round.pushes, parcel), round.pushes.size(), move);

  Block const results = state.host_lists.take(round.live_columns.size() * sizeof(unsigned));
  auto* const live_columns = reinterpret_cast<unsigned*>(results.start);
  UpdateTask const* const updates = state.send(round.small_updates, parcel);
  state.factorize_panels(round, parcel, live_columns);
  Event const factorized = state.queue.record();
  launch_tasks(state.queue, updates, round.small_updates.size(), UpdateWork{});
  state.update_large(round.large_updates, factorized);

  // The host plans the next round during the updates. Their list is safe: what replaces it is enqueued later.
  factorized.wait();
  std::copy_n(live_columns, round.live_columns.size(), round.live_columns.begin());
  state.host_lists.give_back(results);
  state.discard(parcel);
}

int Device::ship(Shipment const& shipment) {
  State& state = *state_;
  auto& [arrival, parcel] = state.shipments[state.next_ticket];
  MoveWork const move{state.send(shipment.indices, parcel)};
  PackTask const* const to_host = state.send(shipment.to_host, parcel);
  launch_tasks(state.queue, state.send(shipment.on_device, parcel), shipment.on_device.size(), move);
  state.transfer_queue.wait(state.queue.record());
  launch_tasks(state.transfer_queue, to_host, shipment.to_host.size(), move, transfer_teams);
  arrival = state.transfer_queue.record();
  return state.next_ticket++;
}

bool Device::has_arrived(int ticket) {
  auto const shipment = state_->shipments.find(ticket);
  if (shipment == state_->shipments.end()) return true;
  if (!shipment->second.first.done()) return false;
  state_->discard(shipment->second.second);
  state_->shipments.erase(shipment);
  return true;
}

void Device::wait_for(int ticket) { state_->shipments.at(ticket).first.wait(); }
}  // namespace trowel::detail::qr
