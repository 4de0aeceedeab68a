package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a hunt which could only end in errors is refused before its first trial. */
class HuntRefusalTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          -- ./absent             | no program './absent' exists
          -- FOLDER/data          | is not executable
          -- FOLDER/env.sh        | needs the interpreter 'nosuchpy'
          -- FOLDER/dos.sh        | Windows line endings
          -p a=true,absent -- {a} | no program 'absent' is on the PATH
          --fail-on a[ -- true    | is not one that grep -E takes
          --expect \\d+ -- true   | Perl's syntax
          """)
  void oneLineNamesTheCause(String arguments, String message) throws IOException {
    Files.createFile(folder.resolve("data"));
    writeExecutable("env.sh", "#!/usr/bin/env nosuchpy\n");
    writeExecutable("dos.sh", "#!/bin/sh\r\n");
    String[] words = ("hunt --out FOLDER/run " + arguments).split(" ");
    Arrays.setAll(words, i -> words[i].replace("FOLDER", folder.toString()));

    StringWriter err = new StringWriter();
    int status =
        Shakedown.execute(new PrintWriter(new StringWriter()), new PrintWriter(err), words);

    assertThat(status).isEqualTo(2);
    assertThat(err.toString()).contains(message).hasLineCount(1);
    assertThat(folder.resolve("run")).doesNotExist();
  }

  private void writeExecutable(String name, String text) throws IOException {
    assertThat(Files.writeString(folder.resolve(name), text).toFile().setExecutable(true)).isTrue();
  }
}
