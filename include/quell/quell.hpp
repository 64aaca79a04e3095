#pragma once

// All of quell. The facades bring the stages that they are built from; the rest are listed here.

// The macros of <windows.h> are set aside meanwhile.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "quell/denoiser.hpp"
#include "quell/gain/mmse_amplitude.hpp"
#include "quell/metrics/segmental_snr.hpp"
#include "quell/metrics/si_sdr.hpp"
#include "quell/metrics/snr_error.hpp"
#include "quell/recording.hpp"
#include "quell/snr_meter.hpp"

#pragma pop_macro("max")
#pragma pop_macro("min")
