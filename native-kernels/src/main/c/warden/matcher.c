/* Buffers each stream of a child's output, and searches it line by line as grep would. */
#include "warden/matcher.h"

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

#include "common/options.h"
#include "warden/wire.h"

enum {
  MAX_PATTERNS = 64,
  MAX_LINE_LENGTH = 16 * 1024, /* A longer line is searched in pieces. */
  OVERLAP_BYTES = 2 * 1024,    /* Those pieces overlap by this much. */
  MAX_CONTEXT_BYTES = 200,     /* A reported line keeps this much before the match. */
};

static uint32_t child_id;
static int pattern_count, unmatched;
static regex_t patterns[MAX_PATTERNS];
static bool matched[MAX_PATTERNS];

static struct line_buffer {
  bool mid_line;
  size_t length;
  char text[MAX_LINE_LENGTH + 1];
} streams[MATCHER_STREAMS];

static void reset(void) {
  while (pattern_count > 0) {
    pattern_count--;
    regfree(&patterns[pattern_count]);
    matched[pattern_count] = false;
  }
  for (int i = 0; i < MATCHER_STREAMS; i++) {
    streams[i].length = 0;
    streams[i].mid_line = false;
  }
  unmatched = 0;
}

const char *matcher_open(uint32_t id, char **fields) {
  static char problem[128];
  reset();
  child_id = id;
  for (; *fields != NULL; fields++) {
    const char *pattern = option_value(*fields, "pattern");
    if (pattern == NULL) continue;
    if (pattern_count == MAX_PATTERNS) return "too many patterns";
    int error = regcomp(&patterns[pattern_count], pattern, REG_EXTENDED | REG_NEWLINE);
    if (error != 0) {
      regerror(error, &patterns[pattern_count], problem, sizeof problem);
      return problem;
    }
    unmatched = ++pattern_count;
  }
  return NULL;
}

static void report(int pattern, const char *text, const char *match) {
  const char *from = match;
  while (from > text && from[-1] != '\n' && match - from < MAX_CONTEXT_BYTES) from--;
  struct event event = {.kind = EVENT_MATCHED, .id = child_id, .a = pattern};
  event_send_text(event, from, strcspn(from, "\n"));
}

/*
 * Classes such as [[:space:]] match a newline, which they never do in grep. So a match that spans
 * lines is tried again on its first line alone.
 */
static const char *find(const regex_t *pattern, char *text, int match_flags) {
  regmatch_t match;
  while (regexec(pattern, text, 1, &match, match_flags) == 0) {
    char *end = memchr(text + match.rm_so, '\n', (size_t)(match.rm_eo - match.rm_so));
    if (end == NULL) return text + match.rm_so;
    *end = '\0';
    int missed = regexec(pattern, text, 1, &match, match_flags & ~REG_NOTEOL);
    *end = '\n';
    if (!missed) return text + match.rm_so;
    text = end + 1;
    match_flags &= ~REG_NOTBOL;
  }
  return NULL;
}

/*
 * The loader prints a warning where it cannot use the crash library, as in a 32-bit program or a
 * container. Shakedown causes that line, so it must not count as the command's output.
 */
static const char *end_of_loader_warning(const char *text, const char *match) {
  static const char mark[] = "libshakedown-crash.so' from LD_PRELOAD cannot be preloaded";
  const char *start = match;
  const char *end = strchrnul(match, '\n');
  while (start > text && start[-1] != '\n') start--;
  return memmem(start, (size_t)(end - start), mark, strlen(mark)) == NULL ? NULL : end;
}

static const char *find_in_commands_output(const regex_t *pattern, char *text, int match_flags) {
  for (;;) {
    const char *match = find(pattern, text, match_flags);
    if (match == NULL) return NULL;
    const char *end = end_of_loader_warning(text, match);
    if (end == NULL) return match;
    if (*end == '\0') return NULL;
    text += end - text + 1;
    match_flags &= ~REG_NOTBOL;
  }
}

/* One search over many lines is far quicker than one for each. */
static void search(struct line_buffer *stream, size_t length, int flags) {
  char kept = stream->text[length];
  stream->text[length] = '\0';
  for (int i = 0; i < pattern_count; i++) {
    int match_flags = flags | (stream->mid_line ? REG_NOTBOL : 0);
    const char *match =
        matched[i] ? NULL : find_in_commands_output(&patterns[i], stream->text, match_flags);
    if (match == NULL) continue;
    matched[i] = true;
    unmatched--;
    report(i, stream->text, match);
  }
  stream->text[length] = kept;
}

static void discard(struct line_buffer *stream, size_t length, bool mid_line) {
  stream->length -= length;
  stream->mid_line = mid_line;
  memmove(stream->text, stream->text + length, stream->length);
}

void matcher_add(int number, const char *bytes, size_t length) {
  struct line_buffer *stream = &streams[number];
  for (size_t at = 0; at < length && unmatched > 0;) {
    size_t old = stream->length;
    for (; at < length && stream->length < MAX_LINE_LENGTH; at++) {
      /* A NUL would end the search early, and a progress bar ends its lines with a return. */
      char byte = bytes[at];
      if (byte == '\0') byte = ' ';
      if (byte == '\r') byte = '\n';
      stream->text[stream->length++] = byte;
    }
    const char *end = memrchr(stream->text + old, '\n', stream->length - old);
    if (end != NULL) {
      search(stream, (size_t)(end - stream->text), 0);
      discard(stream, (size_t)(end - stream->text) + 1, false);
    } else if (stream->length == MAX_LINE_LENGTH) {
      search(stream, MAX_LINE_LENGTH, REG_NOTEOL);
      discard(stream, MAX_LINE_LENGTH - OVERLAP_BYTES, true);
    }
  }
}

void matcher_flush(void) {
  for (int i = 0; i < MATCHER_STREAMS; i++) {
    if (streams[i].length > 0) search(&streams[i], streams[i].length, 0);
  }
}
