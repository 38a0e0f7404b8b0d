#include <qr/detail/blas.hpp>
#include <qr/detail/device.hpp>
#include <qr/detail/move_kernels.hpp>
#include <qr/detail/panel_kernel.hpp>
#include <qr/detail/parcel.hpp>
#include <qr/detail/task_launch.hpp>
#include <qr/detail/update_kernel.hpp>
#include <trowel/core/detail/host_pages.hpp>
#include <trowel/core/memory.hpp>

#include <atomic>
#include <exception>

namespace trowel::detail::qr {
namespace {
/// Enough teams to fill the bus to the host, and few enough to leave the GPU to the other queue.
constexpr int transfer_teams = 32;

/// Threads that fault on one fresh huge page all clear it. So those that run at once get distant tasks.
template <class Task>
void spread_out(std::vector<Task>& tasks, std::size_t threads) {
  if (on_gpu || threads == 1 || tasks.size() <= threads) return;
  std::vector<Task> const in_order = tasks;
  std::size_t const step = ceil_div(tasks.size(), threads);
  auto next = tasks.begin();
  for (std::size_t first = 0; first < step; ++first)
    for (std::size_t k = first; k < in_order.size(); k += step) *next++ = in_order[k];
}
}  // namespace

Machine machine_of(Queue const& queue) {
  // No GPU's multiprocessor holds more threads than this.
  constexpr int most_resident_threads = 2048;
  return {on_gpu, std::max(1, queue.space().concurrency() / (on_gpu ? most_resident_threads : 1)),
          has_blas()};
}

std::shared_ptr<void> allocate_on_device(std::size_t bytes) {
  constexpr char const* label = "trowel::qr::fronts (a memory budget cuts them into stages)";
  if (!on_gpu) return allocate_host_pages(label, bytes);
  try {
    return {Kokkos::kokkos_malloc<MemorySpace>(label, bytes),
            [](void* start) { Kokkos::kokkos_free<MemorySpace>(start); }};
  } catch (std::exception const&) {
    throw OutOfMemory(label, bytes);
  }
}

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  return allocate_host_pages("trowel::qr::transfers", bytes);
}

void give_pages_back(Block block) {
  constexpr std::size_t least_worth_a_call = 256 << 10;
  if (block.bytes >= least_worth_a_call) discard_host_pages(block.start, block.bytes);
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
  explicit State(Queue const& callers) : queue(callers) {}

  void factorize_slabs(PanelTask const* slabs, std::size_t count, int* next, unsigned* reports) const {
    if (on_gpu) return launch_tasks(queue, slabs, count, PanelWork{reports}, count, next);
    // Each thread gets the same slabs in every step, and finds them in its cache.
    int width = -1;
    for (std::size_t k = 0; k < count; ++k) width = std::max(width, slabs[k].width);
    for (int step = 0; step <= width; ++step)
      launch_tasks(queue, slabs, count, PanelWork{reports, step, step + 1}, queue.space().concurrency(),
                   nullptr);
  }

  void update_groups(std::vector<UpdateTask> const& tasks) const {
    if (tasks.empty()) return;
    if (!on_gpu)
      return for_each_on_host(static_cast<int>(tasks.size()), [&](int i) { update_by_blas(tasks[i]); });
    blas_queue.wait(queue.record());
    for (UpdateTask const& task : tasks) update_by_blas(task);
    queue.wait(blas_queue.record());
  }

  Queue queue, transfer_queue = Queue::independent();
  Queue blas_queue;  ///< Kokkos Kernels 3.4 knows only the default instance.
  SingleThreadedBlas single_threaded_blas;
  Arena host_lists{allocate_on_host, on_gpu ? 8 << 20 : 0}, device_lists{allocate_on_device, 8 << 20};
  std::vector<std::shared_ptr<void>> shared;
  std::map<int, std::pair<Event, std::unique_ptr<Parcel>>> shipments;
  int next_ticket = 0;
};

Device::Device(Queue const& queue) : state_(std::make_unique<State>(queue)) {}

Device::~Device() {
  state_->queue.fence("trowel::qr::factorize");
  state_->transfer_queue.fence("trowel::qr::factorize");
}

void const* Device::share_bytes(void const* values, std::size_t bytes) {
  if (!on_gpu || bytes == 0) return values;
  void* const copy = state_->shared.emplace_back(allocate_on_device(bytes)).get();
  copy_bytes_to_device(state_->queue, values, copy, bytes);
  return copy;
}

void Device::run(Round& round) {
  State& state = *state_;
  Queue const& queue = state.queue;
  spread_out(round.clears, queue.space().concurrency());
  round.indices.push_back(0);  // counts the slabs that have started
  std::size_t const split_count = round.split_updates.size();
  std::vector<UpdateTask>& all_updates = round.split_updates;
  all_updates.insert(all_updates.end(), round.whole_updates.begin(), round.whole_updates.end());
  Parcel parcel(state.host_lists, state.device_lists, round.indices, round.clears, round.rows, round.pushes,
                round.panel_slabs, round.whole_panels, all_updates);
  int* const indices = parcel.pack(round.indices);
  auto const* const clears = parcel.pack(round.clears);
  auto const* const rows = parcel.pack(round.rows);
  auto const* const pushes = parcel.pack(round.pushes);
  auto const* const slabs = parcel.pack(round.panel_slabs);
  auto const* const panels = parcel.pack(round.whole_panels);
  auto const* const updates = parcel.pack(all_updates);
  parcel.send(queue);

  share_tasks(queue, clears, round.clears.size(), MoveWork{indices});
  share_tasks(queue, rows, round.rows.size(), MoveWork{indices});
  share_tasks(queue, pushes, round.pushes.size(), MoveWork{indices});
  Block const reported = state.host_lists.take(round.live_columns.size() * sizeof(unsigned));
  auto* const reports = reinterpret_cast<unsigned*>(reported.start);
  state.factorize_slabs(slabs, round.panel_slabs.size(), indices + round.indices.size() - 1, reports);
  share_tasks(queue, panels, round.whole_panels.size(), PanelWork{reports});
  Event const factorized = queue.record();
  share_tasks(queue, updates, split_count, UpdateWork<true>{});
  share_tasks(queue, updates, all_updates.size(), UpdateWork<false>{});
  state.update_groups(round.group_updates);

  // The host plans the next round during the updates. Their list is safe: what replaces it is enqueued later.
  factorized.wait();
  std::copy_n(reports, round.live_columns.size(), round.live_columns.begin());
  state.host_lists.give_back(reported);
}

int Device::ship(Shipment& shipment) {
  State& state = *state_;
  spread_out(shipment.to_host, state.queue.space().concurrency());
  auto& [arrival, parcel] = state.shipments[state.next_ticket];
  parcel = std::make_unique<Parcel>(state.host_lists, state.device_lists, shipment.indices,
                                    shipment.on_device, shipment.to_host);
  MoveWork const move{parcel->pack(shipment.indices)};
  auto const* const on_device = parcel->pack(shipment.on_device);
  auto const* const to_host = parcel->pack(shipment.to_host);
  parcel->send(state.queue);
  share_tasks(state.queue, on_device, shipment.on_device.size(), move);
  state.transfer_queue.wait(state.queue.record());
  share_tasks(state.transfer_queue, to_host, shipment.to_host.size(), move, transfer_teams);
  arrival = state.transfer_queue.record();
  return state.next_ticket++;
}

bool Device::has_arrived(int ticket) {
  auto const shipment = state_->shipments.find(ticket);
  if (shipment == state_->shipments.end()) return true;
  if (!shipment->second.first.done()) return false;
  state_->shipments.erase(shipment);
  return true;
}

void Device::wait_for(int ticket) { state_->shipments.at(ticket).first.wait(); }
}  // namespace trowel::detail::qr
