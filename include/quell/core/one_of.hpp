#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <variant>

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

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
  OneOf(Choice choice) : choice_(std::in_place_index<index_of<Choice>()>, std::move(choice)) {}

  void process(Frame<Scalar>& frame) noexcept {
    visit(*this, [&](auto& stage) { stage.process(frame); });
  }
  void reset() noexcept {
    visit(*this, [](auto& stage) { stage.reset(); });
  }
  void on_silence(Frame<Scalar>& frame) noexcept {
    visit(*this, [&](auto& stage) { notify_of_silence(stage, frame); });
  }
  bool fits(const FrameLayout& layout) const noexcept {
    bool fits = false;
    visit(*this, [&](const auto& stage) { fits = stage_fits(stage, layout); });
    return fits;
  }

  /// The choice, if it is of this type.
  template <class Choice>
  Choice* get_if() noexcept {
    return std::get_if<index_of<Choice>()>(&choice_);
  }

 private:
  // Choices are told apart by their place, since two may be of one type.
  template <class Choice>
  static constexpr std::size_t index_of() noexcept {
    constexpr std::array matches{std::same_as<Choice, First>, std::same_as<Choice, Rest>...};
    return static_cast<std::size_t>(std::find(matches.begin(), matches.end(), true) - matches.begin());
  }

  // Unlike std::visit, this has no path that throws.
  template <std::size_t index = 0, class Self, class Visitor>
  static void visit(Self& self, Visitor visitor) noexcept {
    if (auto* stage = std::get_if<index>(&self.choice_)) {
      visitor(*stage);
    } else if constexpr (index < sizeof...(Rest)) {
      visit<index + 1>(self, visitor);
    }
  }

  std::variant<First, Rest...> choice_;
};

}  // namespace quell::inline QUELL_ISA
