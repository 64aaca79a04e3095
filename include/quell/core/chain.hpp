#pragma once

#include <concepts>
#include <initializer_list>
#include <tuple>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

namespace detail {

/// Given what each stage writes. Only a limit writes `speech_power`.
constexpr bool undoes_a_limit(std::initializer_list<Field> writes) noexcept {
  bool limited = false;
  for (const Field written : writes) {
    const bool is_limit = has(written, Field::speech_power);
    if (limited && !is_limit && has(written, Field::gain)) return true;
    limited = limited || is_limit;
  }
  return false;
}

}  // namespace detail

/// Stages that run in order, and are together a stage. Build one with `|` or `chain`.
template <FrameProcessor First, FrameProcessor... Rest>
class Chain {
 public:
  using Scalar = typename First::Scalar;
  static_assert((std::same_as<Scalar, typename Rest::Scalar> && ...),
                "quell: the stages of a chain must be all float or all double");

  /// The reads that no earlier stage of this chain meets. They are no error yet: the chain may be part of a longer one.
  static constexpr Field reads = [] {
    Field unmet = fields_read<First>;
    [[maybe_unused]] Field written = fields_written<First>;
    ((unmet = unmet | without(fields_read<Rest>, written), written = written | fields_written<Rest>), ...);
    return unmet;
  }();
  static constexpr Field writes = (fields_written<First> | ... | fields_written<Rest>);

  static_assert(
      !detail::undoes_a_limit({fields_written<First>, fields_written<Rest>...}),
      "quell: a stage writes gain after AttenuationLimit, which would undo the limit; put the limit after it");

  explicit Chain(First first, Rest... rest) : stages_(std::move(first), std::move(rest)...) {}

  void process(Frame<Scalar>& frame) noexcept {
    std::apply([&](auto&... stage) { (run(stage, frame), ...); }, stages_);
  }
  void reset() noexcept {
    std::apply([](auto&... stage) { (stage.reset(), ...); }, stages_);
  }
  void on_silence(Frame<Scalar>& frame) noexcept {
    std::apply([&](auto&... stage) { (notify_of_silence(stage, frame), ...); }, stages_);
  }
  bool fits(const FrameLayout& layout) const noexcept {
    return std::apply([&](const auto&... stage) { return (stage_fits(stage, layout) && ...); }, stages_);
  }

  /// The one stage of this type.
  template <class Wanted>
  Wanted& get() noexcept {
    return std::get<Wanted>(stages_);
  }
  template <class Wanted>
  const Wanted& get() const noexcept {
    return std::get<Wanted>(stages_);
  }

  /// This chain with more stages at its end. Chains are joined, not nested, so that `get` reaches every stage.
  template <class... More>
  Chain<First, Rest..., More...> then(Chain<More...> more) && {
    return Chain<First, Rest..., More...>(std::move(stages_), std::move(more.stages_));
  }

 private:
  template <FrameProcessor, FrameProcessor...>
  friend class Chain;

  // Inlined, the stages' temporary arrays would lie on the stack all at once.
  template <class Link>
  QUELL_OWN_STACK static void run(Link& stage, Frame<Scalar>& frame) noexcept {
    stage.process(frame);
  }

  template <class... Front, class... Back>
  Chain(std::tuple<Front...>&& front, std::tuple<Back...>&& back)
      : stages_(std::tuple_cat(std::move(front), std::move(back))) {}

  std::tuple<First, Rest...> stages_;
};

/// A function of a frame, as a stage.
template <std::floating_point T, std::invocable<Frame<T>&> Function>
struct Tap {
  using Scalar = T;
  Function function;

  void process(Frame<T>& frame) noexcept { function(frame); }
  void reset() noexcept {}
};

namespace detail {

template <class T, class Link>
auto as_chain(Link link) {
  if constexpr (FrameProcessor<Link>) {
    return Chain<Link>(std::move(link));
  } else {
    return Chain<Tap<T, Link>>({std::move(link)});
  }
}

template <class T, class... Stages>
Chain<Stages...> as_chain(Chain<Stages...> chain) {
  return chain;
}

template <class Link, class Neighbour>
concept CanJoin = FrameProcessor<Link> || std::invocable<Link&, Frame<typename Neighbour::Scalar>&>;

}  // namespace detail

/// Joins stages, chains and functions of a frame.
template <class A, class B>
  requires(FrameProcessor<A> && detail::CanJoin<B, A>) || (FrameProcessor<B> && detail::CanJoin<A, B>)
auto operator|(A a, B b) {
  using T = typename std::conditional_t<FrameProcessor<A>, A, B>::Scalar;
  return detail::as_chain<T>(std::move(a)).then(detail::as_chain<T>(std::move(b)));
}

/// `first | rest | ...`, for when argument-dependent lookup would not find the operator.
template <class First, class... Rest>
auto chain(First first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return detail::as_chain<typename First::Scalar>(std::move(first));
  } else {
    return (std::move(first) | ... | std::move(rest));
  }
}

}  // namespace quell::inline QUELL_ISA
