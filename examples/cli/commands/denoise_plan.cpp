#include "commands/denoise_plan.hpp"

#include <unordered_map>
#include <unordered_set>

#include "files/file_list.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {
namespace {

/// As tar does it: without a root or dots that would lead out of the folder.
Path made_relative(const Path& path) {
  Path relative;
  for (const Path& part : path.lexically_normal().relative_path()) {
    if (part != ".." && part != ".") relative /= part;
  }
  return relative;
}

bool is_inside(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

class Planner {
 public:
  explicit Planner(const DenoiseArguments& arguments) : arguments_(arguments) {}

  /// A folder's files go under `name`.
  void add(const Path& input, const Path& name) {
    if (is_standard_stream(input)) throw UsageError("standard input has no name to give its output; make OUT a file");
    if (!is_folder(input)) return add_file(input, name);
    const FolderContents contents = contents_of(input, {arguments_.output, arguments_.residual, arguments_.plot});
    plan_.others += contents.others;
    for (const Path& file : contents.recordings) add_file(file, name / file.lexically_relative(input));
  }

  DenoisePlan finish() {
    for (Candidate& candidate : candidates_) consider(candidate);
    return std::move(plan_);
  }

 private:
  struct Candidate {
    DenoisePaths paths;
    Path real_input;
  };

  /// As `resolved`, but it looks up each folder only once.
  Path real(const Path& file) {
    std::error_code missing;
    if (std::filesystem::is_symlink(file, missing)) return resolved(file);
    Path& folder = real_folders_[file.parent_path()];
    if (folder.empty()) folder = resolved(file.parent_path() / ".");
    return folder / file.filename();
  }

  void add_file(const Path& input, const Path& name) {
    const auto output = [&](const Path& folder) {
      return folder.empty() ? folder : output_in(folder, name, arguments_);
    };
    const Path plot = arguments_.plot.empty() ? Path() : (arguments_.plot / name) += ".svg";
    candidates_.push_back({{input, output(arguments_.output), output(arguments_.residual), plot}, real(input)});
    inputs_.insert(candidates_.back().real_input);
  }

  void consider(Candidate& candidate) {
    DenoisePaths& paths = candidate.paths;
    const Path real_output = real(paths.output);
    const bool in_place = real_output == candidate.real_input;
    const auto earlier = makers_.find(real_output);
    if (earlier != makers_.end() && earlier->second == candidate.real_input) {
      ++plan_.others;
    } else if (in_place && real_output == real_noise_) {
      plan_.remarks.push_back(paths.input.string() + ": left as it is, since it is the noise sample");
    } else if (in_place && !is_inside(real_output, real_folder_)) {
      plan_.remarks.push_back(paths.input.string() + ": left as it is, since it is a link to outside the folder");
    } else {
      std::string refusal = claim(paths.output, real_output, candidate.real_input, in_place);
      for (const Path* const extra : {&paths.residual, &paths.plot}) {
        if (refusal.empty() && !extra->empty()) refusal = claim(*extra, real(*extra), candidate.real_input, false);
      }
      plan_.jobs.push_back({std::move(paths), std::move(refusal)});
    }
  }

  /// Reserves a file for one input, or says why it cannot be had.
  std::string claim(const Path& file, const Path& real_file, const Path& real_input, bool in_place) {
    if (in_place && !arguments_.settings.force) return file.string() + ": is the input; add --force to replace it";
    if (!in_place && (inputs_.contains(real_file) || real_file == real_noise_)) {
      return file.string() + ": is an input, so the output of " + real_input.string() + " cannot go there";
    }
    const auto [maker, is_first] = makers_.emplace(real_file, real_input);
    return is_first ? "" : file.string() + ": would be made from both " + maker->second + " and " + real_input.string();
  }

  const DenoiseArguments& arguments_;
  Path real_folder_ = resolved(arguments_.output);
  Path real_noise_ = arguments_.settings.noise.empty() ? Path() : resolved(arguments_.settings.noise);
  std::unordered_map<std::string, Path> real_folders_;
  std::vector<Candidate> candidates_;
  std::unordered_set<std::string> inputs_;
  std::unordered_map<std::string, std::string> makers_;  // each output's input
  DenoisePlan plan_;
};

}  // namespace

Path output_in(const Path& folder, const Path& name, const DenoiseArguments& arguments) {
  Path output = folder / name;
  return arguments.extension.empty() ? output : output.replace_extension(arguments.extension);
}

DenoisePlan plan_denoising(const DenoiseArguments& arguments) {
  Planner planner(arguments);
  for (const Path& input : arguments.inputs) planner.add(input, is_folder(input) ? Path() : input.filename());
  if (!arguments.list.empty()) {
    for (const Path& input : read_file_list(arguments.list)) planner.add(input, made_relative(input));
  }
  return planner.finish();
}

}  // namespace quell::cli
