package dev.shakedown.results.imports.table;

import dev.shakedown.results.model.RunHeader;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Knows what the usual headings of a table mean. Every name here is a normalized heading. */
final class ColumnNames {
  /** The first of these that a table has holds the names of its nodes. */
  static final List<String> NODE =
      List.of(
          "node",
          "host",
          "hostname",
          "node_name",
          "nodename",
          "host_name",
          "node_id",
          "nodeid",
          "machine",
          "server");

  /** If a table has both of these, they are the day and the time of day. */
  static final List<String> DATE_AND_TIME = List.of("date", "time");

  /** One of these gives a row's time if the table has neither of those. */
  static final List<String> TIMESTAMP =
      List.of("timestamp", "time_stamp", "datetime", "date_time", "started", "start_time", "day");

  /** Matches "run", "trial_no", "slurm_job_id", and the unnamed row numbers that pandas writes. */
  private static final Pattern REPEAT_COUNTER =
      Pattern.compile(
          "|unnamed_0|(?:.+_)?job_?id|pipeline_id|pid|"
              + "(?:row|run|trial|rep|repeat|repetition|iteration|attempt)(?:_id|_no|_number)?");

  /** These often just number the rows, but nvidia-smi, for one, calls a GPU's number its index. */
  private static final Set<String> INDEX = Set.of("index", "idx", "id", "no", "job", "pipeline");

  /** Matches "gpu" or "gpu_id". */
  private static final Pattern GPU = Pattern.compile("gpu_?(?:id|index|idx|no|number)?");

  /** Matches a part of a machine or of a job, such as "rank" or "src_gpu_id". */
  private static final Pattern PART =
      Pattern.compile(
          "(?:(?:src|dst|source|local|remote|peer)_)?"
              + "(?:gpu|device|dev|card|rank|task|cpu|core|socket|numa|numa_node|slot|port|nic|hca"
              + "|link|lane|channel|disk|dimm|src|dst|peer)_?(?:id|index|idx|no|number)?");

  /** Matches the identifier of one piece of hardware, such as "gpu_uuid" or "serial_number". */
  private static final Pattern SERIAL =
      Pattern.compile("(?:.+_)?(?:uuid|guid|serial(?:_no|_number)?)");

  /** Matches a number that someone chose, such as "num_threads", "msg_size_kib" or "np". */
  private static final Pattern SETTING =
      Pattern.compile(
          "(?:(?:n|num|number_of)_?)?"
              + "(?:threads|ranks|procs|processes|tasks|nodes|gpus|devices|cores|cpus|workers|streams"
              + "|clients|connections|pairs|bodies|elements)"
              + "|(?:thread|rank|process|node|gpu|core)_count"
              + "|(?:(?:msg|message|block|batch|buffer|payload|packet|problem|matrix|world|window"
              + "|transfer|input|array|grid)_?)?(?:size|bytes|length|len)(?:_(?:bytes|b|[kmg]i?b))?"
              + "|[nmk]|np|ppn|bs|batch|seq_len|concurrency|queue_depth|iodepth|param_.+");

  /** Matches a column that says what was measured, such as "test_name" or "precision". */
  private static final Pattern TEST =
      Pattern.compile(
          "(?:benchmark|bench|test|testcase|test_case|case|scenario|workload|metric|operation|op"
              + "|collective|algorithm|algo|function|method|app|application|program|query)(?:_?name|_id)?"
              + "|name|mode|precision|dtype|datatype|redop|transport|direction|unit|units");

  /** Matches a column that is never a metric even if it has numbers, such as "cuda_version". */
  private static final Pattern VERSION =
      Pattern.compile(
          "(?:.+_)?(?:commit|revision|version|release|firmware|vbios|bios)|driver|rack|serial(?:_no|_number)?"
              + "|build_(?:id|no|number)");

  /** Matches a column that describes a run if it has text, such as "git_sha" or "branch". */
  private static final Pattern DESCRIPTION =
      Pattern.compile("(?:.+_)?(?:sha|hash|rev|build|branch|tag|driver|os|cuda|serial|uuid|rack)");

  /** Matches a column that cannot affect the metrics, such as "notes" or "commit_author". */
  private static final Pattern REMARK = Pattern.compile("(?:.+_)?(?:user|author|notes?|comments?)");

  /** Matches a name with a unit or a quantity in it, such as "step_ms" or "p99_latency". */
  private static final Pattern METRIC =
      Pattern.compile(
          "(?:.*_)?(?:[nuµm]?s|secs?|seconds|time|duration|elapsed|latency|lat|bw|bandwidth|busbw|algbw"
              + "|[kmgtp]?flops?|[kmgt]i?b(?:ps|s)|iops|ops|fps|rate|speed|speedup|throughput|score"
              + "|value|temp|temperature|power|watts|errors?|failures|util|utilization|mean|avg|median"
              + "|min|max|p\\d+)(?:_.*)?");

  private ColumnNames() {}

  static boolean isNodeOrTime(String name) {
    return NODE.contains(name) || DATE_AND_TIME.contains(name) || TIMESTAMP.contains(name);
  }

  static boolean isRepeatCounter(String name) {
    return REPEAT_COUNTER.matcher(name).matches();
  }

  static boolean isIndex(String name) {
    return INDEX.contains(name);
  }

  static boolean isPart(String name) {
    return PART.matcher(name).matches();
  }

  static boolean isSerial(String name) {
    return SERIAL.matcher(name).matches();
  }

  static boolean isSetting(String name) {
    return SETTING.matcher(name).matches();
  }

  static boolean namesTest(String name) {
    return TEST.matcher(name).matches();
  }

  /** Returns whether a column that seems to name the tests could name the runs instead. */
  static boolean mayNameRun(String name) {
    return name.equals("name") || name.endsWith("_id");
  }

  /** Returns whether the column can change over time while the same thing is being measured. */
  static boolean describesRun(String name) {
    return isVersion(name) || isRemark(name) || DESCRIPTION.matcher(name).matches();
  }

  static boolean isVersion(String name) {
    return VERSION.matcher(name).matches();
  }

  static boolean isRemark(String name) {
    return REMARK.matcher(name).matches();
  }

  static boolean isMetric(String name) {
    return METRIC.matcher(name).matches();
  }

  /**
   * A GPU's number gets the same parameter as in Shakedown's own runs. Other names stay as they
   * are.
   */
  static String axisNameOf(String name) {
    return GPU.matcher(name).matches() ? RunHeader.GPU : name;
  }
}
