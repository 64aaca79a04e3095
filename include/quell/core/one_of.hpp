#pragma once

#include <utility>
#include <variant>

#include "quell/core/processor.hpp"

namespace quell {

/// A slot in a chain whose stage is chosen at run time. It reads what any choice reads, and writes what all write.
template <FrameProcessor First, FrameProcessor... Rest>
class OneOf {
 public:
  using Scalar = typename First::Scalar;
  static constexpr Field reads = (fields_read<First> | ... | fields_read<Rest>);
  static constexpr Field writes =
      without(fields_written<First>, (Field::none | ... | without(fields_written<First>, fields_written<Rest>)));

  template <class Choice>
  requires(std::same_as<Choice, First> || ... || std::same_as<Choice, Rest>)
      // NOLINTNEXTLINE(google-explicit-constructor): each choice is a OneOf, as it is a variant.
      OneOf(Choice choice)
      : choice_(std::in_place_type<Choice>, std::move(choice)) {}

  void process(Frame<Scalar>& frame) noexcept {
    visit(*this, [&](auto& stage) { stage.process(frame); });
  }
  void reset() noexcept {
    visit(*this, [](auto& stage) { stage.reset(); });
  }
  void on_silence() noexcept {
    visit(*this, [](auto& stage) { notify_of_silence(stage); });
  }
  void prefetch() const noexcept {
    visit(*this, [](const auto& stage) { prefetch_stage(stage); });
  }
  bool fits(const FrameLayout& layout) const noexcept {
    bool fits = false;
    visit(*this, [&](const auto& stage) { fits = stage_fits(stage, layout); });
    return fits;
  }

 private:
  // Unlike std::visit, this has no path that throws.
  template <class Self, class Visitor>
  static void visit(Self& self, Visitor visitor) noexcept {
    const auto if_chosen = [&](auto* stage) {
      if (stage != nullptr) visitor(*stage);
    };
    (if_chosen(std::get_if<First>(&self.choice_)), ..., if_chosen(std::get_if<Rest>(&self.choice_)));
  }

  std::variant<First, Rest...> choice_;
};

}  // namespace quell
