// The scheduler's executor: it gives fronts their memory and their staircase, and turns batches into tasks.
#pragma once
#include <qr/detail/device.hpp>
#include <qr/detail/factors.hpp>
#include <qr/detail/scheduler.hpp>

namespace trowel::detail::qr {
/// Fills `factors`, reusing their memory. The singletons must hold, and `trace` may be null.
void factorize_fronts(Queue const& queue, Analysis const& analysis, AnalysisRequest const& request,
                      HostMatrix const& a, double tolerance, Trace* trace, Factors& factors);

class Engine : public Executor {
 public:
  Engine(Queue const& queue, Analysis const& analysis, Machine const& machine, Scheduler const& scheduler,
         HostMatrix const& a, double tolerance, Factors& factors);

  bool reserve(int f, bool must) override;
  void run(Batch const& batch, std::vector<int>& factorized) override;
  int pull(std::vector<int> const& fronts) override;
  bool has_arrived(int ticket) override { return device_.has_arrived(ticket); }
  void wait_for(int ticket) override { device_.wait_for(ticket); }
  void release(int f) override;

 private:
  struct Work {
    int height = 0;          ///< final once the children are factorized
    bool has_stair = false;  ///< whether the factored front has its staircase yet
    bool is_last_of_its_size =
        false;        ///< whether it is large, and all later fronts but roots are far smaller
    Block workspace;  ///< with `memory` at its end, unless that is the factors' own
    Block memory, block;
    double* taus = nullptr;
    int group_top = -1;  ///< the first row of the group of panels at work, if the BLAS is to apply it
    // Among this round's indices:
    std::int64_t starts_at = 0;  ///< where the front's columns start
    std::int64_t rows_at = 0;    ///< where the block's rows go in the parent
  };

  /// A GPU's front is a rectangle, for its BLAS. On a CPU each group of columns ends with its staircase.
  std::int64_t stride(int f, int j) const {
    return machine_.is_gpu ? stride_for(work_[f].height) : factors_.fronts[f].group_stride(j);
  }
  std::int64_t column_start(int f, int j) const;

  // In engine_moves.cpp.
  template <class Visit>
  void for_block_rows(int f, Visit const& visit) const;
  void find_staircase(int f);
  void plan_assembly(int f);
  void plan_clearing(double* target, std::int64_t stride, int height, int width);
  void plan_push(int f, Arena& home);
  void plan_packing(int f);

  // In engine_panels.cpp.
  void plan_panel(int f);
  void plan_update(UpdateTask task, int all_columns);
  bool note_panel(int f, unsigned live_columns);

  Analysis const& analysis_;
  FrontTree const& tree_;
  Machine machine_;
  Scheduler const& scheduler_;
  double tolerance_;
  Factors& factors_;
  std::vector<Work> work_;
  Vector values_;
  Arena fronts_, crossing_blocks_;
  std::size_t bytes_at_work_ = 0;
  std::vector<int> next_row_;
  Round round_;
  Shipment shipment_;
  Device device_;  ///< after the memory, so that it waits before that is freed
  RowsTask matrix_;
};
}  // namespace trowel::detail::qr
