package dev.shakedown.results.imports.table;

import dev.shakedown.results.text.BadInputException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the dates and times of one column. One with no zone is taken for UTC. */
public final class CellTimes {
  private static final int LONGEST = 64;
  private static final Pattern UNIX = Pattern.compile("\\d{10}(\\d{3})?");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?:T|,?\\s+|^)(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?\\s*(?:([ap])\\.?m\\.?)?\\s*(?:Z|UTC|GMT)?([-+]\\d\\d(?::?\\d\\d)?)?$");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})(?:[-/.](\\d{1,2})[-/.](\\d{1,2})|(\\d\\d)(\\d\\d))");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d{1,2})([-/.])\\s?(\\d{1,2})[-/.]\\s?(\\d{4}|\\d\\d)");
  private static final Pattern DAY_AND_NAME =
      Pattern.compile(
          "(\\d{1,2})(?:st|nd|rd|th|\\.)?[- ](\\p{Alpha}{3,9})\\.?,?[- ](\\d{4}|\\d\\d)");
  private static final Pattern NAME_AND_DAY =
      Pattern.compile("(\\p{Alpha}{3,9})\\.? (\\d{1,2})(?:st|nd|rd|th)?,? (\\d{4})");

  /** Null if neither the user nor any cell has said. */
  private final @Nullable Boolean dayFirst;

  public CellTimes(List<String> cells, @Nullable Boolean dayFirst) {
    this.dayFirst =
        dayFirst != null
            ? dayFirst
            : cells.stream()
                .map(cell -> YEAR_LAST.matcher(dateOf(cell)))
                .filter(date -> date.matches() && date.group(4).length() == 4)
                .filter(
                    date ->
                        date.group(2).equals(".")
                            || Math.max(number(date, 1), number(date, 3)) > 12)
                .map(date -> number(date, 3) <= 12)
                .findFirst()
                .orElse(null);
  }

  static boolean looksLikeOne(String cell) {
    return UNIX.matcher(cell).matches()
        || Stream.of(YEAR_FIRST, YEAR_LAST, DAY_AND_NAME, NAME_AND_DAY)
            .anyMatch(form -> form.matcher(dateOf(cell)).matches());
  }

  public Instant parse(String cell) {
    if (UNIX.matcher(cell).matches()) {
      return Instant.ofEpochMilli(Long.parseLong(cell) * (cell.length() == 10 ? 1000 : 1));
    }
    try {
      LocalDate date = date(dateOf(cell), cell);
      Matcher clock = CLOCK.matcher(plain(cell));
      return clock.find()
          ? date.atTime(time(clock))
              .toInstant(clock.group(6) == null ? ZoneOffset.UTC : ZoneOffset.of(clock.group(6)))
          : date.atStartOfDay().toInstant(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " is no date that exists"
              + (dayFirst == null
                  ? ""
                  : ", with the " + (dayFirst ? "day" : "month") + " first as in the others"),
          e);
    }
  }

  private LocalDate date(String text, String cell) {
    Matcher yearFirst = YEAR_FIRST.matcher(text);
    Matcher dayAndName = DAY_AND_NAME.matcher(text);
    Matcher nameAndDay = NAME_AND_DAY.matcher(text);
    Matcher yearLast = YEAR_LAST.matcher(text);
    if (yearFirst.matches()) {
      int month = yearFirst.group(2) == null ? 4 : 2;
      return LocalDate.of(
          number(yearFirst, 1), number(yearFirst, month), number(yearFirst, month + 1));
    } else if (dayAndName.matches()) {
      return LocalDate.of(year(dayAndName, 3), month(dayAndName.group(2)), number(dayAndName, 1));
    } else if (nameAndDay.matches()) {
      return LocalDate.of(year(nameAndDay, 3), month(nameAndDay.group(1)), number(nameAndDay, 2));
    } else if (!yearLast.matches()) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " is not a date like 2027-01-14 or 2027-01-14 02:00; if the column is a"
              + " measurement, say --better time=lower");
    } else if (dayFirst == null) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " is ambiguous; say --dates dmy or --dates mdy, or write dates like 2027-01-14");
    }
    return LocalDate.of(
        year(yearLast, 4), number(yearLast, dayFirst ? 3 : 1), number(yearLast, dayFirst ? 1 : 3));
  }

  private static LocalTime time(Matcher clock) {
    int hour =
        clock.group(5) == null
            ? number(clock, 1)
            : number(clock, 1) % 12 + (clock.group(5).equalsIgnoreCase("p") ? 12 : 0);
    return LocalTime.of(
        hour,
        number(clock, 2),
        clock.group(3) == null ? 0 : number(clock, 3),
        clock.group(4) == null
            ? 0
            : Integer.parseInt((clock.group(4) + "00000000").substring(0, 9)));
  }

  private static String plain(String cell) {
    return cell.length() > LONGEST ? "" : cell.replaceAll("\\h+", " ").strip();
  }

  private static String dateOf(String cell) {
    return CLOCK
        .matcher(plain(cell))
        .replaceFirst("")
        .replaceFirst("(?i)^(mon|tue|wed|thu|fri|sat|sun)\\w*,? ", "");
  }

  private static Month month(String name) {
    return Stream.of(Month.values())
        .filter(month -> month.name().startsWith(name.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> new DateTimeException(name));
  }

  private static int year(Matcher parts, int group) {
    return number(parts, group) + (parts.group(group).length() == 2 ? 2000 : 0);
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(parts.group(group));
  }
}
