package dev.shakedown.results.folder;

import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;

/** Writes and parses the rows of {@code trials.csv}. */
final class TrialRows {
  static final Heading HEADING =
      FaultColumns.addTo(
          Heading.EMPTY
              .required("trial", "point", "round", "scenario")
              .optional("params")
              .required("seed", "started", "duration_ns", "run_elapsed_ns")
              .required("outcome", "signature", "detail", "evidence")
              .required("user_ns", "system_ns", "max_rss_bytes")
              .required("metrics", "latencies", "row"));

  /**
   * A trial whose measurements and samples are still to be read from the other files.
   *
   * @param rowNumber counts from 1, and shows a lost row. The trial's own number cannot, because
   *     trials that run at once end out of order.
   */
  record Parsed(TrialRecord trial, int metricCount, int latencyCount, long rowNumber) {}

  private TrialRows() {}

  static String write(Heading heading, TrialRecord trial, long rowNumber, Plan plan) {
    Point point = plan.points().get(trial.point());
    Heading.RowBuilder row =
        heading
            .newRow()
            .put("trial", trial.number())
            .put("point", trial.point())
            .put("round", trial.id().round())
            .put("scenario", point.scenario())
            .put("params", Point.format(point.params()))
            .put("seed", trial.id().seed())
            .put("started", trial.started())
            .put("duration_ns", trial.durationNs())
            .put("run_elapsed_ns", trial.runElapsedNs())
            .put("outcome", trial.outcome())
            .put("evidence", trial.evidence())
            .put("user_ns", trial.usage().userNs())
            .put("system_ns", trial.usage().systemNs())
            .put("max_rss_bytes", trial.usage().maxRssBytes())
            .put("metrics", trial.metrics().size())
            .put("latencies", trial.latencies().size())
            .put("row", rowNumber);
    if (trial.fault() != null) {
      FaultColumns.write(row, trial.fault());
    }
    return row.line();
  }

  static Parsed parse(Heading.Row row, Plan plan) {
    TrialRecord trial =
        new TrialRecord(
            parseId(row, plan),
            row.instant("started"),
            row.longValue("duration_ns"),
            row.longValue("run_elapsed_ns"),
            FaultColumns.parse(row),
            row.textOrNull("evidence"),
            new ResourceUsage(
                row.longValue("user_ns"),
                row.longValue("system_ns"),
                row.longValue("max_rss_bytes")),
            new LinkedHashMap<>(),
            new LinkedHashMap<>(),
            new ArrayList<>(),
            new ArrayList<>());
    return new Parsed(
        trial, row.intValue("metrics"), row.intValue("latencies"), row.longValue("row"));
  }

  private static TrialId parseId(Heading.Row row, Plan plan) {
    TrialId id =
        new TrialId(
            row.intValue("trial"),
            row.intValue("point"),
            row.intValue("round"),
            row.longValue("seed"));
    if (id.number() < 1
        || id.round() < 1
        || id.point() < 0
        || id.point() >= plan.points().size()
        || !plan.points().get(id.point()).scenario().equals(row.text("scenario"))) {
      throw new IllegalArgumentException("it is not a trial of the plan in run.json");
    }
    return id;
  }
}
