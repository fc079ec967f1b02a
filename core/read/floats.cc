#include "read/floats.h"

#include <charconv>
#include <cmath>

char *lm_print_float(char *to, double value, int digits) {
  char *end = to + LM_FLOAT_PRINT;
  if (digits)
    return std::to_chars(to, end, value, std::chars_format::general, digits).ptr;
  /* Without an exponent, a large float would be printed with all its binary noise. */
  auto format = std::fabs(value) < 1e15 && (std::fabs(value) >= 1e-4 || value == 0)
                    ? std::chars_format::fixed
                    : std::chars_format::scientific;
  return std::to_chars(to, end, value, format).ptr;
}

bool lm_read_float(const char *text, size_t size, double *out) {
  auto [end, failure] = std::from_chars(text, text + size, *out);
  return failure == std::errc() && end == text + size && std::isfinite(*out);
}
