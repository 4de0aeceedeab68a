package dev.shakedown.results.text;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Explains the file errors that Java reports by their class name alone. */
public final class FileErrors {
  private FileErrors() {}

  public static String explain(IOException error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof NoSuchFileException) {
      return message + ": no such file or folder";
    }
    if (error instanceof AccessDeniedException) {
      return message + ": permission denied";
    }
    if (error instanceof FileAlreadyExistsException) {
      return message + ": a file of that name is in the way";
    }
    return message;
  }
}
