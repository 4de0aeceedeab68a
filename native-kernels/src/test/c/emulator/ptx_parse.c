/* Parses PTX text. It relies on clang writing one statement per line. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/ptx.h"

enum { MAX_NAMES = 256, MAX_WORDS = 8 };

#define NAME "%95[A-Za-z0-9_$]"

/*
 * These are the names that one kernel declares, each with a number. A register bank also has a
 * size.
 */
struct names {
  int count;
  struct name {
    char text[PTX_MAX_NAME_LENGTH];
    int number, size;
  } items[MAX_NAMES];
};

struct parser {
  struct module *module;
  struct kernel *kernel;
  struct names banks, parameters, labels, jumps, variables;
  int line;
};

static bool declare(struct names *names, const char *text, int number, int size) {
  if (names->count == MAX_NAMES) return false;
  struct name *name = &names->items[names->count++];
  *name = (struct name){.number = number, .size = size};
  snprintf(name->text, sizeof name->text, "%s", text);
  return true;
}

static const struct name *look_up(const struct names *names, const char *text, size_t length) {
  for (int i = 0; i < names->count; i++) {
    const struct name *name = &names->items[i];
    if (strlen(name->text) == length && strncmp(name->text, text, length) == 0) return name;
  }
  return NULL;
}

static void *grow_by_one(void *items, int count, size_t size) {
  items = realloc(items, ((size_t)count + 1) * size);
  if (items == NULL) abort();
  return items;
}

static int constant(struct kernel *kernel, uint64_t bits) {
  for (int i = 0; i < kernel->constant_count; i++) {
    if (kernel->constants[i].value.u64 == bits) return kernel->constants[i].register_index;
  }
  kernel->constants =
      grow_by_one(kernel->constants, kernel->constant_count, sizeof *kernel->constants);
  kernel->constants[kernel->constant_count++] = (struct constant){kernel->registers, {bits}};
  return kernel->registers++;
}

/* Returns the register's index, or -1 if it was not declared. */
static int declared_register(const struct parser *parser, const char *word) {
  char *end;
  size_t letters = strcspn(word, "0123456789");
  const struct name *bank = look_up(&parser->banks, word, letters);
  long number = strtol(word + letters, &end, 10);
  if (bank == NULL || end == word + letters || *end != '\0' || number >= bank->size) return -1;
  return bank->number + (int)number;
}

/* Returns the register that holds a source operand, or -1. */
static int source(struct parser *parser, const char *word) {
  static const char *const specials[SPECIAL_REGISTERS] = {"%tid.x",   "%ntid.x",   "%ctaid.x",
                                                          "%ctaid.y", "%nctaid.x", "%nctaid.y"};
  char *end;
  for (int i = 0; i < SPECIAL_REGISTERS; i++) {
    if (strcmp(word, specials[i]) == 0) return i;
  }
  if (word[0] == '%') return declared_register(parser, word);
  const struct name *variable = look_up(&parser->variables, word, strlen(word));
  if (variable != NULL) return constant(parser->kernel, (uint64_t)variable->number);
  bool real = strncmp(word, "0f", 2) == 0 || strncmp(word, "0d", 2) == 0;
  uint64_t bits = real ? strtoull(word + 2, &end, 16) : (uint64_t)strtoll(word, &end, 10);
  return *end == '\0' ? constant(parser->kernel, bits) : -1;
}

static bool parse_address(struct parser *parser, struct instruction *instruction,
                          const char *word) {
  char base[PTX_MAX_NAME_LENGTH];
  long long offset = 0;
  if (sscanf(word, "[%95[^]+]+%lld]", base, &offset) < 1) return false;
  instruction->offset = offset;
  if (instruction->opcode->space != PARAMETER) {
    instruction->base = source(parser, base);
    return instruction->base >= 0;
  }
  const struct name *parameter = look_up(&parser->parameters, base, strlen(base));
  if (parameter == NULL) return false;
  instruction->base = parameter->number;
  return offset == 0 && instruction->opcode->size == (unsigned)parameter->size;
}

static bool parse_operands(struct parser *parser, struct instruction *instruction, char **words,
                           int count) {
  enum form form = instruction->opcode->form;
  int operands = instruction->opcode->operands;
  if (count != operands + (form != COMPUTE && form != RETURN)) return false;
  if (form == BRANCH) return declare(&parser->jumps, words[0], parser->kernel->length, 0);
  if (form == BARRIER) return strcmp(words[0], "0") == 0;
  if (form == LOAD && !parse_address(parser, instruction, words[operands])) return false;
  if (form == STORE && !parse_address(parser, instruction, *words++)) return false;
  for (int i = 0; i < operands; i++) {
    bool written = form == LOAD || (form == COMPUTE && i == 0);
    instruction->operands[i] =
        written ? declared_register(parser, words[i]) : source(parser, words[i]);
    if (instruction->operands[i] < 0) return false;
  }
  return true;
}

static bool parse_instruction(struct parser *parser, char *line) {
  struct kernel *kernel = parser->kernel;
  struct instruction instruction = {.line = parser->line, .base = -1};
  char *words[MAX_WORDS];
  char **next = words;
  char *word, *rest;
  int count = 0;
  if (line[strlen(line) - 1] != ';') return false;
  while ((word = strtok_r(count == 0 ? line : NULL, " \t,;{}", &rest)) != NULL) {
    if (count == MAX_WORDS) return false;
    words[count++] = word;
  }
  bool predicated = count > 1 && words[0][0] == '@';
  if (predicated) {
    instruction.base = declared_register(parser, *next++ + 1);
    if (instruction.base < 0) return false;
  }
  if (count == 0) return false;
  instruction.opcode = ptx_opcode(*next++);
  if (instruction.opcode == NULL) return false;
  if (predicated && instruction.opcode->form != BRANCH) return false;
  if (!parse_operands(parser, &instruction, next, count - (int)(next - words))) return false;
  kernel->code = grow_by_one(kernel->code, kernel->length, sizeof instruction);
  kernel->code[kernel->length++] = instruction;
  return true;
}

static bool end_kernel(struct parser *parser) {
  struct kernel *kernel = parser->kernel;
  for (int i = 0; i < parser->jumps.count; i++) {
    const struct name *jump = &parser->jumps.items[i];
    const struct name *label = look_up(&parser->labels, jump->text, strlen(jump->text));
    if (label == NULL || label->number == kernel->length) return false;
    kernel->code[jump->number].offset = label->number;
  }
  *parser = (struct parser){.module = parser->module, .line = parser->line};
  const struct instruction *last = kernel->length == 0 ? NULL : &kernel->code[kernel->length - 1];
  return last != NULL &&
         (last->opcode->form == RETURN || (last->opcode->form == BRANCH && last->base < 0));
}

static bool parse_in_kernel(struct parser *parser, char *line) {
  struct kernel *kernel = parser->kernel;
  char name[PTX_MAX_NAME_LENGTH];
  int size;
  if (sscanf(line, ".param .%*1[uf]%d " NAME, &size, name) == 2) {
    if (kernel->parameters == PTX_MAX_PARAMETERS || (size != 32 && size != 64)) return false;
    kernel->parameter_sizes[kernel->parameters] = (unsigned)size / 8;
    return declare(&parser->parameters, name, kernel->parameters++, size / 8);
  }
  if (sscanf(line, ".reg .%*s %95[%a-z]<%d>;", name, &size) == 2) {
    kernel->registers += size;
    return declare(&parser->banks, name, kernel->registers - size, size);
  }
  if (sscanf(line, ".shared .align 16 .b8 " NAME "[%d];", name, &size) == 2) {
    kernel->shared_bytes += (unsigned)size;
    return declare(&parser->variables, name, (int)kernel->shared_bytes - size, size);
  }
  if (line[strlen(line) - 1] == ':' && sscanf(line, NAME, name) == 1) {
    return declare(&parser->labels, name, kernel->length, 0);
  }
  if (strcmp(line, "}") == 0) return end_kernel(parser);
  return strcmp(line, ")") == 0 || strcmp(line, "{") == 0 ||
         strcmp(line, ".pragma \"nounroll\";") == 0 || parse_instruction(parser, line);
}

static bool parse_in_module(struct parser *parser, const char *line) {
  struct module *module = parser->module;
  char name[PTX_MAX_NAME_LENGTH];
  int major, minor;
  if (sscanf(line, ".version %d.%d", &major, &minor) == 2) {
    module->version = 10 * major + minor;
    return true;
  }
  if (sscanf(line, ".visible .entry " NAME "(", name) == 1) {
    parser->kernel = malloc(sizeof *parser->kernel);
    if (parser->kernel == NULL) abort();
    *parser->kernel = (struct kernel){.next = module->kernels, .registers = SPECIAL_REGISTERS};
    strcpy(parser->kernel->name, name);
    module->kernels = parser->kernel;
    return module->version > 0;
  }
  return strcmp(line, ".target sm_50") == 0 || strcmp(line, ".address_size 64") == 0;
}

static char *stripped(char *line) {
  char *comment = strstr(line, "//");
  char *end = comment != NULL ? comment : line + strlen(line);
  while (end > line && isspace((unsigned char)end[-1])) end--;
  *end = '\0';
  return line + strspn(line, " \t");
}

bool ptx_parse(const char *text, struct module *module, char error_text[PTX_MAX_ERROR_LENGTH]) {
  struct parser *parser = calloc(1, sizeof *parser);
  char *copy = strdup(text);
  char *rest = copy;
  char *line;
  bool understood = true;
  if (parser == NULL || copy == NULL) abort();
  *module = (struct module){0};
  parser->module = module;
  while (understood && (line = strsep(&rest, "\n")) != NULL) {
    parser->line++;
    line = stripped(line);
    if (*line == '\0') continue;
    snprintf(error_text, PTX_MAX_ERROR_LENGTH, "line %d is not understood: %.120s", parser->line,
             line);
    understood =
        parser->kernel != NULL ? parse_in_kernel(parser, line) : parse_in_module(parser, line);
  }
  understood &= parser->kernel == NULL;
  free(copy);
  free(parser);
  if (!understood) ptx_free(module);
  return understood;
}

void ptx_free(struct module *module) {
  while (module->kernels != NULL) {
    struct kernel *kernel = module->kernels;
    module->kernels = kernel->next;
    free(kernel->constants);
    free(kernel->code);
    free(kernel);
  }
}
