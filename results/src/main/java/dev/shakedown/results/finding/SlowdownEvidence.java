package dev.shakedown.results.finding;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges whether one kind of slowdown lasted while a GPU was under load. */
final class SlowdownEvidence {
  /** A healthy GPU shows a slowdown for a moment as it changes its clocks. */
  private static final int MIN_SAMPLES = 3;

  /** A slowdown of this length within one trial fails the GPU, however well it ran otherwise. */
  private static final Duration LASTING_SLOWDOWN = Duration.ofSeconds(2);

  private final Slowdown slowdown;
  private long loadedSamples;
  private long slowedSamples;
  private long loadedNs;
  private long slowedNs;
  private boolean lastedInATrial;
  private long lowestMhz = Long.MAX_VALUE;
  private long hottestC;

  SlowdownEvidence(Slowdown slowdown) {
    this.slowdown = slowdown;
  }

  /**
   * Samples grow sparse in a long trial, so the time between two counts as slowed only if both show
   * the slowdown.
   */
  void addTrial(List<GpuSample> samples) {
    long samplesBefore = slowedSamples;
    long nsBefore = slowedNs;
    GpuSample previous = null;
    for (GpuSample sample : samples) {
      if (sample.get(GpuField.CLOCK_REASONS).isEmpty()) {
        continue;
      }
      if (sample.underLoad()) {
        count(sample, previous);
      }
      previous = sample;
    }
    lastedInATrial |=
        slowedSamples - samplesBefore >= MIN_SAMPLES
            && slowedNs - nsBefore >= LASTING_SLOWDOWN.toNanos();
  }

  void report(RecordedGpu gpu, Findings.Builder findings) {
    boolean mostOfTheRun = slowedSamples >= MIN_SAMPLES && 2 * slowedSamples > loadedSamples;
    boolean worthReporting = slowdown.isWorthReporting(slowedSamples);
    if (lastedInATrial || mostOfTheRun) {
      findings.add(gpu.failure(slowdown.kind(), "ran under " + slowdown + howLong() + effect(gpu)));
    } else if (worthReporting && slowedSamples == loadedSamples) {
      findings.add(
          NotChecked.undecided(
              slowdown.kind(),
              "the clocks of " + gpu,
              "it showed "
                  + slowdown
                  + " whenever it was seen under load"
                  + effect(gpu)
                  + " The load was too short to tell whether that lasts; load the GPU for 1 s or"
                  + " more, as with a longer window"));
    } else if (worthReporting) {
      String share = slowedSamples + " of " + Formats.count(loadedSamples, "sample");
      findings.add(
          gpu.warning(
              slowdown.kind(),
              "briefly showed " + slowdown + ", in " + share + " under load" + effect(gpu)));
    }
  }

  private void count(GpuSample sample, @Nullable GpuSample previous) {
    boolean slowed = isSlowed(sample);
    loadedSamples++;
    if (slowed) {
      slowedSamples++;
      lowestMhz = Math.min(lowestMhz, sample.get(GpuField.SM_MHZ).orElse(Long.MAX_VALUE));
      hottestC = Math.max(hottestC, sample.get(GpuField.TEMPERATURE_C).orElse(0));
    }
    if (previous != null && previous.underLoad()) {
      long gapNs = sample.atNs() - previous.atNs();
      loadedNs += gapNs;
      slowedNs += slowed && isSlowed(previous) ? gapNs : 0;
    }
  }

  private boolean isSlowed(GpuSample sample) {
    return sample.throttled()
        && Slowdown.in(sample.get(GpuField.CLOCK_REASONS).orElse(0)).contains(slowdown);
  }

  private String howLong() {
    if (slowedNs == 0) {
      return " in " + slowedSamples + " of " + loadedSamples + " samples under load";
    }
    return " for "
        + Formats.elapsed(Duration.ofNanos(slowedNs))
        + " of its "
        + Formats.elapsed(Duration.ofNanos(loadedNs))
        + " under load";
  }

  private String effect(RecordedGpu gpu) {
    String text = "";
    if (lowestMhz != Long.MAX_VALUE) {
      String top = gpu.fact("sm_max_mhz").map(mhz -> " of " + mhz).orElse("");
      text += ", with its clock down to " + lowestMhz + top + " MHz";
    }
    if (hottestC > 0) {
      text += ", at up to " + hottestC + " °C";
    }
    return text + ".";
  }
}
