package dev.shakedown.results.bundle;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A set of words that can be searched in a time that does not grow with their number. */
final class WordTrie {
  private final Map<Character, WordTrie> children = new HashMap<>(2);

  /** This is the word that ends at this node, if any does. */
  private @Nullable String word;

  void add(String newWord) {
    WordTrie node = this;
    for (int i = 0; i < newWord.length(); i++) {
      node = node.children.computeIfAbsent(newWord.charAt(i), key -> new WordTrie());
    }
    node.word = newWord;
  }

  /** Returns the longest acceptable word that starts at this index of the text, or null. */
  @Nullable String longestAt(String text, int start, Predicate<String> isAcceptable) {
    String longest = null;
    WordTrie node = this;
    for (int i = start; i < text.length() && node != null; i++) {
      node = node.children.get(text.charAt(i));
      if (node != null && node.word != null && isAcceptable.test(node.word)) {
        longest = node.word;
      }
    }
    return longest;
  }
}
