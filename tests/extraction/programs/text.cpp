// ctype.h, string.h and the members of std::string that change nothing.
#include <ctype.h>
#include <strings.h>

#include <string>
#include <vector>

#include "random.h"

unsigned long kernel(const std::vector<std::string> &words, const std::string &key, const char *line, char *out) {
  unsigned long total = 0;
  auto add = [&](long value) { total = total * 31 + value; };
  for (const std::string &word : words) {
    add(word == key), add(word < key), add(word.compare("m") > 0), add(word.compare(0, 1, key) < 0), add(word.find('a'));
    add(strcasecmp(word.c_str(), key.c_str()) < 0);
  }
  for (const char *c = line; *c; c++) add(!!isalpha(*c) + 2 * !!isspace(*c) + 4 * !!ispunct(*c) + toupper(*c) + tolower(*c));
  const char *digit = strpbrk(line, "0123456789"), *last = strrchr(line, ' '), *found = strstr(line, "ab");
  add(digit ? atoi(digit) : -1), add(last - line), add(found ? found - line : -1), add(strspn(line, "abc"));
  strcat(strcpy(out, words[0].c_str()), last);
  return total;
}

static std::string some(int length) {
  std::string text;
  while (length--) text += "abcmAB z,19\xe9"[draw() % 12];
  return text;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  for (int call = 0; call < 4; call++) {
    std::vector<std::string> words;
    for (int length : {2, 1, 20, 3, 17}) words.push_back(some(length));
    char out[80] = "";
    printf("%lu\n", kernel(words, words[call], (some(30) + " end").c_str(), out));
    for (char *c = out; *c; c++) printf("%d\n", *c);
  }
}
