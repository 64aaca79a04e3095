#!/usr/bin/env bash
# Adds noise to a few seconds of speech, removes it again, and says how much that helped.
# Usage: demo.sh QUELL_PROGRAM OUTPUT_FOLDER
set -euo pipefail
quell=$1
out=$2
speech=$(dirname "$0")/speech.wav
mkdir -p "$out"

# Random bytes, read as 16-bit samples and passed through unchanged, are white noise.
head -c 256000 /dev/urandom | "$quell" denoise - "$out/noise.wav" --raw 16000 --max-attenuation 0 --force --quiet
"$quell" mix "$speech" "$out/noise.wav" "$out/noisy.wav" --snr 5 --force
"$quell" denoise "$out/noisy.wav" "$out/denoised.wav" --plot "$out/spectrograms.svg" --force --quiet

si_sdr() { "$quell" score "$speech" "$out/$1" | awk 'NR == 2 { print $2 }'; }
LC_ALL=C awk -v before="$(si_sdr noisy.wav)" -v after="$(si_sdr denoised.wav)" \
  'BEGIN { printf "SI-SDR went from %.1f to %.1f dB: an improvement of %.1f dB.\n", before, after, after - before }'
printf '  %s\n' "$out/noisy.wav" "$out/denoised.wav" "$out/spectrograms.svg"

player=$(command -v pw-play paplay aplay afplay | head -n 1 || true)
if [[ -t 1 && -n $player ]]; then
  echo "Playing the noisy file, then the denoised one."
  { "$player" "$out/noisy.wav" && "$player" "$out/denoised.wav"; } || echo "No sound device: open them in any player."
fi
