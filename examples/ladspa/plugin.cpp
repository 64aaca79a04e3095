// The default denoiser as the LADSPA plugins quell_mono and quell_stereo.

#include <ladspa.h>

#include <array>
#include <cstddef>
#include <exception>
#include <memory>

#include "runtime/runtime.hpp"

namespace {

/// The ports are the limit, the latency, then the inputs and the outputs.
template <std::size_t channels>
class Plugin {
 public:
  static const LADSPA_Descriptor* descriptor() {
    static constexpr auto kinds = [] {
      std::array<LADSPA_PortDescriptor, ports> kinds{LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT,
                                                     LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT};
      for (std::size_t c = 0; c < channels; ++c) {
        kinds[first_input + c] = LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT;
        kinds[first_output + c] = LADSPA_PORT_AUDIO | LADSPA_PORT_OUTPUT;
      }
      return kinds;
    }();
    // Hosts look for a control output called "latency".
    static constexpr std::array mono_names{"Max attenuation (dB)", "latency", "Input", "Output"};
    static constexpr std::array stereo_names{
        "Max attenuation (dB)", "latency", "Input L", "Input R", "Output L", "Output R"};
    // LADSPA has no free choice of default, but the middle of this range is the library's depth in the lows.
    static constexpr LADSPA_Data most_db = 50;
    static constexpr std::array<LADSPA_PortRangeHint, ports> hints{{
        {LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE | LADSPA_HINT_DEFAULT_MIDDLE, 0, most_db},
        {LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_DEFAULT_0, 0, 0},
    }};

    static constexpr LADSPA_Descriptor descriptor{
        .UniqueID = 0x71'75'60 + channels,
        .Label = channels == 1 ? "quell_mono" : "quell_stereo",
        .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
        .Name = channels == 1 ? "quell speech denoiser (mono)" : "quell speech denoiser (stereo)",
        .Maker = "The quell authors",
        .Copyright = "MIT",
        .PortCount = ports,
        .PortDescriptors = kinds.data(),
        .PortNames = channels == 1 ? mono_names.data() : stereo_names.data(),
        .PortRangeHints = hints.data(),
        .ImplementationData = nullptr,
        .instantiate = instantiate,
        .connect_port = [](LADSPA_Handle self, unsigned long port, LADSPA_Data* data) { of(self).connect(port, data); },
        .activate = [](LADSPA_Handle self) { of(self).denoiser_->reset(); },
        .run = [](LADSPA_Handle self, unsigned long count) { of(self).run(count); },
        .run_adding = nullptr,
        .set_run_adding_gain = nullptr,
        .deactivate = nullptr,
        .cleanup = [](LADSPA_Handle self) { delete &of(self); },
    };
    return &descriptor;
  }

 private:
  static constexpr std::size_t limit_port = 0;
  static constexpr std::size_t latency_port = 1;
  static constexpr std::size_t first_input = 2;
  static constexpr std::size_t first_output = first_input + channels;
  static constexpr std::size_t ports = first_output + channels;

  explicit Plugin(unsigned long sample_rate)
      : denoiser_(quell::runtime::make_denoiser(
            {.sample_rate = sample_rate, .channels = channels, .link_channels = channels > 1})) {}

  static Plugin& of(LADSPA_Handle handle) { return *static_cast<Plugin*>(handle); }

  static LADSPA_Handle instantiate(const LADSPA_Descriptor* /*descriptor*/, unsigned long sample_rate) {
    try {
      return new Plugin(sample_rate);
    } catch (const std::exception&) {
      return nullptr;  // all that LADSPA lets us say about an unsupported rate
    }
  }

  void connect(unsigned long port, LADSPA_Data* data) {
    if (port < ports) data_[port] = data;
    // Some hosts read the latency before they run. Another port's pointer may be stale until the host has renewed it.
    if (port == latency_port) report_latency();
  }

  void run(unsigned long count) {
    if (data_[limit_port] != nullptr) denoiser_->set_max_attenuation_db(*data_[limit_port]);
    denoiser_->process_planar(&data_[first_input], &data_[first_output], count);
    report_latency();
  }

  void report_latency() {
    if (data_[latency_port] != nullptr) *data_[latency_port] = static_cast<LADSPA_Data>(denoiser_->latency_samples());
  }

  std::unique_ptr<quell::runtime::Denoiser> denoiser_;
  std::array<LADSPA_Data*, ports> data_{};
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const LADSPA_Descriptor* ladspa_descriptor(unsigned long index) {
  return index == 0 ? Plugin<1>::descriptor() : index == 1 ? Plugin<2>::descriptor() : nullptr;
}
