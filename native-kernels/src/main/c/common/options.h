/* Looks up NAME=VALUE in a list that ends with NULL, such as argv. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Returns the field's value if it has this name, and NULL otherwise. */
static inline char *option_value(char *field, const char *name) {
  size_t length = strlen(name);
  return strncmp(field, name, length) == 0 && field[length] == '=' ? field + length + 1 : NULL;
}

static inline const char *option_text(char **fields, const char *name, const char *otherwise) {
  for (; *fields != NULL; fields++) {
    const char *value = option_value(*fields, name);
    if (value != NULL) return value;
  }
  return otherwise;
}

static inline int64_t option_number(char **fields, const char *name, int64_t otherwise) {
  const char *text = option_text(fields, name, NULL);
  return text == NULL ? otherwise : strtoll(text, NULL, 10);
}
