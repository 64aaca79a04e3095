#pragma once

#include <functional>

#include "failure.hpp"

namespace quell::cli {

/// Makes Ctrl-C, Ctrl-\ and `kill` remove the hidden files before the program ends. Call it before any thread starts.
void clean_up_on_signals();

/// Runs `create`, which makes the file at `path`, so that no signal can come between that and its being known here.
void create_hidden_file(const Path& path, const std::function<void()>& create);
/// For a hidden file that has been renamed or removed.
void forget_hidden_file(const Path& path);

/// From now on the first Ctrl-C only ends the input, so that a recording is kept. A second one ends the program.
void let_interrupt_end_input();
bool interrupted();
/// Ends the program as that Ctrl-C would have, which tells a shell to stop its script.
void pass_on_interrupt();

}  // namespace quell::cli
