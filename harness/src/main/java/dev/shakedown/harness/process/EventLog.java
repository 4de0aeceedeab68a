package dev.shakedown.harness.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest doings of a crew's children, for the timeline of a trial that fails. */
final class EventLog {
  private static final int MAX_ENTRIES = 1000;

  private final Deque<TimelineEntry> entries = new ArrayDeque<>();

  /** The child must have taken the event. */
  void addEvent(WardenEvent event, ChildState child) {
    String what =
        switch (event.kind()) {
          case STARTED -> "started";
          case ANNOUNCED -> event.text().startsWith("phase ") ? event.text() : null;
          case SIGNALLED ->
              event.a() == 0 ? "asked to finish" : "sent " + Signal.nameOf((int) event.a());
          case EXITED -> String.valueOf(child.exit);
          default -> null;
        };
    if (what != null) {
      add(new TimelineEntry(event.atNs(), child.launch.role() + " " + child.pid, what, false));
    }
  }

  void add(TimelineEntry entry) {
    entries.addLast(entry);
    if (entries.size() > MAX_ENTRIES) {
      entries.removeFirst();
    }
  }

  List<TimelineEntry> entries() {
    return List.copyOf(entries);
  }
}
