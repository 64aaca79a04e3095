#pragma once

// All of quell. The facades bring the stages that they are built from; the rest are listed here.

#include "quell/denoiser.hpp"
#include "quell/gain/mmse_amplitude.hpp"
#include "quell/metrics/segmental_snr.hpp"
#include "quell/metrics/si_sdr.hpp"
#include "quell/metrics/snr_error.hpp"
#include "quell/recording.hpp"
#include "quell/snr_meter.hpp"
