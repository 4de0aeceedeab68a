package dev.shakedown.results.imports.table;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.RunHeader;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What the usual headings of a table mean. Names are as {@link ImportedRun#nameOf} gives them. */
final class ColumnNames {
  /** The first of these that a table has names its nodes. */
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

  /** These give a row's time if the table has no {@code date} or {@code time}. */
  static final List<String> TIMESTAMP =
      List.of("timestamp", "time_stamp", "datetime", "date_time", "started", "start_time", "day");

  private static final Pattern REPEAT =
      Pattern.compile(
          "|unnamed_0|(?:.+_)?job_?id|pipeline_id|pid|"
              + "(?:row|run|trial|rep|repeat|repetition|iteration|attempt)(?:_id|_no|_number)?");

  /** These may only number the rows, but nvidia-smi, for one, calls a GPU's number its index. */
  private static final Set<String> INDEX = Set.of("index", "idx", "id", "no", "job", "pipeline");

  private static final Pattern GPU = Pattern.compile("gpu_?(?:id|index|idx|no|number)?");

  /** Parts of a machine, whose names are labels unless they are numbered, as "GPU0" is. */
  private static final Pattern PART =
      Pattern.compile(
          "(?:(?:src|dst|source|local|remote|peer)_)?"
              + "(?:gpu|device|dev|card|rank|task|cpu|core|socket|numa|numa_node|slot|port|nic|hca"
              + "|link|lane|channel|disk|dimm|src|dst|peer)_?(?:id|index|idx|no|number)?");

  /** These tell one piece of hardware from every other. */
  private static final Pattern SERIAL =
      Pattern.compile("(?:.+_)?(?:uuid|guid|serial(?:_no|_number)?)");

  private static final Pattern SETTING =
      Pattern.compile(
          "(?:(?:n|num|number_of)_?)?"
              + "(?:threads|ranks|procs|processes|tasks|nodes|gpus|devices|cores|cpus|workers|streams"
              + "|clients|connections|pairs|bodies|elements)"
              + "|(?:thread|rank|process|node|gpu|core)_count"
              + "|(?:(?:msg|message|block|batch|buffer|payload|packet|problem|matrix|world|window"
              + "|transfer|input|array|grid)_?)?(?:size|bytes|length|len)(?:_(?:bytes|b|[kmg]i?b))?"
              + "|[nmk]|np|ppn|bs|batch|seq_len|concurrency|queue_depth|iodepth|param_.+");

  private static final Pattern TEST =
      Pattern.compile(
          "(?:benchmark|bench|test|testcase|test_case|case|scenario|workload|metric|operation|op"
              + "|collective|algorithm|algo|function|method|app|application|program|query)(?:_?name|_id)?"
              + "|name|mode|precision|dtype|datatype|redop|transport|direction|unit|units");

  /** These are never measurements, even if they hold numbers. */
  private static final Pattern VERSION =
      Pattern.compile(
          "(?:.+_)?(?:commit|revision|version|release|firmware|vbios|bios)|driver|rack|serial(?:_no|_number)?"
              + "|build_(?:id|no|number)");

  private static final Pattern DESCRIPTION =
      Pattern.compile("(?:.+_)?(?:sha|hash|rev|build|branch|tag|driver|os|cuda|serial|uuid|rack)");

  private static final Pattern REMARK = Pattern.compile("(?:.+_)?(?:user|author|notes?|comments?)");

  private static final Pattern MEASUREMENT =
      Pattern.compile(
          "(?:.*_)?(?:[nuµm]?s|secs?|seconds|time|duration|elapsed|latency|lat|bw|bandwidth|busbw|algbw"
              + "|[kmgtp]?flops?|[kmgt]i?b(?:ps|s)|iops|ops|fps|rate|speed|speedup|throughput|score"
              + "|value|temp|temperature|power|watts|errors?|failures|util|utilization|mean|avg|median"
              + "|min|max|p\\d+)(?:_.*)?");

  private ColumnNames() {}

  static boolean countsRepeats(String name) {
    return REPEAT.matcher(name).matches();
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

  /** Whether it may name each run as well as what the run measured. */
  static boolean mayNameRun(String name) {
    return name.equals("name") || name.endsWith("_id");
  }

  /** Whether it is a number that someone chose, such as a size or a count of threads. */
  static boolean isSetting(String name) {
    return SETTING.matcher(name).matches();
  }

  /** Whether it says what was measured. */
  static boolean namesTest(String name) {
    return TEST.matcher(name).matches();
  }

  /** Whether it describes a run, and changes over time without changing what is measured. */
  static boolean describesRun(String name) {
    return isVersion(name) || isRemark(name) || DESCRIPTION.matcher(name).matches();
  }

  static boolean isVersion(String name) {
    return VERSION.matcher(name).matches();
  }

  /** Whether it can have no bearing on the figures. */
  static boolean isRemark(String name) {
    return REMARK.matcher(name).matches();
  }

  static boolean isMeasurement(String name) {
    return MEASUREMENT.matcher(name).matches();
  }

  /** The name of the column's axis. A GPU's number has the same one as in Shakedown's own runs. */
  static String axisOf(String name) {
    return GPU.matcher(name).matches() ? RunHeader.GPU : name;
  }
}
