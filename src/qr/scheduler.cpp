#include <qr/detail/scheduler.hpp>
#include <qr/detail/trace.hpp>

#include <fmt/format.h>

#include <utility>

namespace trowel::detail::qr {
std::string Trace::json() const {
  std::string text = R"({"traceEvents": [)";
  for (Mark const& mark : marks_) {
    text += fmt::format(R"({0}{{"name": "{1}", "cat": "{2}", "id": {3}, "ph": "{4}", "ts": {5:.3f}, )"
                        R"("pid": 1, "tid": 1, "args": {{"{2}": {3}}}}})",
                        &mark == marks_.data() ? "\n" : ",\n", mark.name, mark.kind, mark.number, mark.phase,
                        mark.seconds * 1e6);
  }
  return text + "\n]}\n";
}

void ActiveList::activate(int front) {
  if (places_[front] != -1) return;
  places_[front] = static_cast<int>(fronts_.size());
  fronts_.push_back(front);
}

void ActiveList::finish(int front) {
  int const place = places_[front];
  if (place == -1) return;
  fronts_[place] = fronts_.back();
  places_[fronts_.back()] = place;
  places_[front] = -1;
  fronts_.pop_back();
}

Scheduler::Scheduler(std::vector<ScheduledFront> fronts, Trace* trace)
    : fronts_(std::move(fronts)),
      trace_(trace),
      states_(fronts_.size(), FrontState::idle),
      active_(fronts_.size()) {
  HostMatrix parents{0, static_cast<int>(fronts_.size())};
  for (ScheduledFront const& front : fronts_) {
    if (front.parent != -1) parents.columns.push_back(front.parent);
    parents.end_row();
  }
  children_ = transposed(parents);
  for (int f = 0; f < children_.rows; ++f)
    unpushed_children_.push_back(static_cast<int>(children_.length(f)));
  unfactorized_children_ = unpushed_children_;
}

void Scheduler::run(Executor& executor) {
  for (int first = 0, end = 0; first < children_.rows; first = end) {
    int const stage = fronts_[first].stage;
    while (end < children_.rows && fronts_[end].stage == stage) ++end;
    if (trace_) trace_->begin("stage", stage, "stage");
    run_stage(executor, first, end);
    if (trace_) trace_->end("stage", stage, "stage");
  }
}

void Scheduler::run_stage(Executor& executor, int first, int end) {
  for (int f = first; f < end; ++f)
    if (unfactorized_children_[f] == 0) ready_.push(f);
  while (true) {
    retire_transfers(executor);
    admit_ready_fronts(executor);
    if (!active_.fronts().empty()) {
      gather_batch();
      factorized_.clear();
      executor.run(batch_, factorized_);
      hand_over(executor);
    } else if (!transfers_.empty()) {
      executor.wait_for(transfers_.front().ticket);
    } else {
      return;
    }
  }
}

void Scheduler::retire_transfers(Executor& executor) {
  for (auto transfer = transfers_.begin(); transfer != transfers_.end();) {
    if (!executor.has_arrived(transfer->ticket)) {
      ++transfer;
      continue;
    }
    for (int front : transfer->fronts) {
      if (trace_) trace_->end("R of front", front, "pull");
      executor.release(front);
    }
    transfer = transfers_.erase(transfer);
  }
}

void Scheduler::admit_ready_fronts(Executor& executor) {
  while (!ready_.empty() && executor.reserve(ready_.top(), active_.fronts().empty() && transfers_.empty())) {
    int const front = ready_.top();
    ready_.pop();
    enter(front, fronts_[front].is_dense ? FrontState::load : FrontState::assemble);
  }
}

/// A batch's lists run in order, so a front may pass through several states in one.
void Scheduler::gather_batch() {
  for (auto* list : {&batch_.load, &batch_.assemble, &batch_.push, &batch_.push_only, &batch_.factorize})
    list->clear();
  // The list grows meanwhile, by the children.
  for (std::size_t k = 0; k < active_.fronts().size(); ++k) {
    int const front = active_.fronts()[k];
    FrontState const state = states_[front];
    if (state == FrontState::load) {
      batch_.load.push_back(front);
      enter(front, FrontState::factorize);
    } else if (state == FrontState::assemble) {
      batch_.assemble.push_back(front);
      enter(front, FrontState::await_children);
      for (int child : children(front))
        enter(child, fronts_[child].stage == fronts_[front].stage ? FrontState::push : FrontState::push_only);
    } else if (state == FrontState::push || state == FrontState::push_only) {
      (state == FrontState::push ? batch_.push : batch_.push_only).push_back(front);
      --unpushed_children_[fronts_[front].parent];
    }
  }
  for (int front : active_.fronts()) {
    if (states_[front] == FrontState::await_children && unpushed_children_[front] == 0)
      enter(front, FrontState::factorize);
    if (states_[front] == FrontState::factorize) batch_.factorize.push_back(front);
  }
}

void Scheduler::hand_over(Executor& executor) {
  for (int front : batch_.push) enter(front, FrontState::done);
  for (int front : batch_.push_only) enter(front, FrontState::done);
  if (factorized_.empty()) return;
  for (int front : factorized_) {
    int const parent = fronts_[front].parent;
    enter(front, parent == -1 ? FrontState::done : FrontState::await_parent);
    if (trace_) trace_->begin("R of front", front, "pull");
    if (parent != -1 && --unfactorized_children_[parent] == 0 &&
        fronts_[parent].stage == fronts_[front].stage)
      ready_.push(parent);
  }
  transfers_.push_back({executor.pull(factorized_), factorized_});
}

void Scheduler::enter(int front, FrontState state) {
  FrontState const left = std::exchange(states_[front], state);
  if (state == FrontState::await_parent || state == FrontState::done) {
    active_.finish(front);
  } else {
    active_.activate(front);
  }
  if (!trace_) return;
  constexpr char const* names[] = {
      "idle", "load", "assemble", "await children", "factorize", "await parent", "push", "push only", "done"};
  if (left != FrontState::idle) trace_->end("front", front, names[static_cast<int>(left)]);
  if (state != FrontState::done) trace_->begin("front", front, names[static_cast<int>(state)]);
}
}  // namespace trowel::detail::qr
