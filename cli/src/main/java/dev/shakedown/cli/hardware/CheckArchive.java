package dev.shakedown.cli.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.bundle.Archive;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Packs the check's result and its steps' folders into one archive of a limited size. */
final class CheckArchive {
  static final int MAX_BYTES = 15_000_000;

  private static final String ROOT = "shakedown-check";

  /** Only the start and the end of a longer file are kept. */
  private static final int MAX_PART_LENGTH = 4 << 20;

  private final Path target;
  private final Path workFolder;
  private final int maxBytes;
  private final UnaryOperator<String> withoutSecrets;
  private final Map<String, Part> parts = new HashMap<>();

  /** One file as it will be packed, and how long it was on the disk. */
  private record Part(String name, long length, long modified, String text) {}

  CheckArchive(Path target, Path workFolder, int maxBytes, UnaryOperator<String> withoutSecrets) {
    this.target = target;
    this.workFolder = workFolder;
    this.maxBytes = maxBytes;
    this.withoutSecrets = withoutSecrets;
  }

  /** Replaces the archive atomically. Returns the result, with a list of what was left out. */
  CheckResult write(CheckResult result) throws IOException {
    readChangedFiles();
    List<Part> kept = new ArrayList<>(parts.values());
    kept.sort(Comparator.comparingInt((Part part) -> part.text.length()).thenComparing(Part::name));
    List<String> dropped = new ArrayList<>();
    while (true) {
      List<String> leftOut = new ArrayList<>(dropped);
      kept.stream()
          .filter(part -> part.length > MAX_PART_LENGTH)
          .forEach(part -> leftOut.add("the middle of " + describe(part)));
      CheckResult packed = result.leavingOut(leftOut);
      byte[] bytes = pack(packed, kept);
      if (bytes.length <= maxBytes || kept.isEmpty()) {
        AtomicFile.write(target, bytes);
        return packed;
      }
      // The largest go first, until the rest would fit if all were compressed equally well.
      long total = kept.stream().mapToLong(part -> part.text.length()).sum();
      double excess = total * (1 - (double) maxBytes / bytes.length);
      do {
        Part largest = kept.remove(kept.size() - 1);
        dropped.add(describe(largest));
        excess -= largest.text.length();
      } while (excess > 0 && !kept.isEmpty());
    }
  }

  private static String describe(Part part) {
    return part.name + " (" + part.length + " bytes)";
  }

  private byte[] pack(CheckResult result, List<Part> kept) throws IOException {
    Archive archive = new Archive(ROOT);
    archive.add("summary.txt", withoutSecrets.apply(result.text()).getBytes(UTF_8), false);
    archive.add("summary.json", withoutSecrets.apply(Json.write(result)).getBytes(UTF_8), false);
    for (Part part : kept.stream().sorted(Comparator.comparing(Part::name)).toList()) {
      archive.add(part.name, part.text.getBytes(UTF_8), false);
    }
    return archive.finish();
  }

  /** A step that is still stopping may add and remove files meanwhile. */
  private void readChangedFiles() throws IOException {
    Map<String, Part> earlier = new HashMap<>(parts);
    parts.clear();
    Files.walkFileTree(
        workFolder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            String name = workFolder.relativize(file).toString();
            long modified = attributes.lastModifiedTime().toMillis();
            Part known = earlier.get(name);
            if (known != null && known.length == attributes.size() && known.modified == modified) {
              parts.put(name, known);
            } else if (attributes.isRegularFile()) {
              String text = withoutSecrets.apply(textOf(file));
              parts.put(name, new Part(name, attributes.size(), modified, text));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException gone) {
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /** A long file is cut between lines, so that no part of a secret is left on its own. */
  private static String textOf(Path file) {
    try (RandomAccessFile input = new RandomAccessFile(file.toFile(), "r")) {
      long length = input.length();
      if (length <= MAX_PART_LENGTH) {
        return read(input, 0, (int) length);
      }
      String head = read(input, 0, MAX_PART_LENGTH / 2);
      String tail = read(input, length - MAX_PART_LENGTH / 2, MAX_PART_LENGTH / 2);
      int firstBreak = tail.indexOf('\n');
      return head.substring(0, head.lastIndexOf('\n') + 1)
          + "[the middle of this file is left out]"
          + (firstBreak < 0 ? "\n" : tail.substring(firstBreak));
    } catch (IOException e) {
      return "[this file could not be read: " + e.getMessage() + "]\n";
    }
  }

  private static String read(RandomAccessFile input, long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    input.seek(from);
    input.readFully(bytes);
    return new String(bytes, UTF_8);
  }
}
