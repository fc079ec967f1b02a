/* The Gregorian calendar for years 1 to 9999, as days since 1970-01-01. */
#ifndef LM_CALENDAR_H
#define LM_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

#define LM_SECOND INT64_C(1000000)
#define LM_DAY INT64_C(86400000000)

enum { LM_FIRST_DAY = -719162, LM_LAST_DAY = 2932896 };

typedef struct {
  int year, month, day;
} lm_civil;

static inline int64_t lm_floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

/* The day of a time or a clock reading; for one far before the year 1, some day out of range.
 * Counting from before all others spares the division its signs. */
static inline int64_t lm_day_of(int64_t time) {
  enum { EARLIER = 1 << 22 };
  return (int64_t)(((uint64_t)time + EARLIER * LM_DAY) / LM_DAY) - EARLIER;
}

static inline bool lm_day_in_range(int64_t days) {
  return days >= LM_FIRST_DAY && days <= LM_LAST_DAY;
}

static inline bool lm_time_in_range(int64_t time) {
  return time >= LM_FIRST_DAY * LM_DAY && time < (LM_LAST_DAY + 1) * LM_DAY;
}

/* 1 is Monday and 7 is Sunday. The first day of all was a Monday. */
static inline int lm_weekday(int64_t days) {
  return (int)((days - LM_FIRST_DAY) % 7) + 1;
}

static inline bool lm_civil_exists(lm_civil date) {
  static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1)
    return false;
  return date.day <= lengths[date.month - 1] ||
         (date.month == 2 && date.day == 29 && date.year % 4 == 0 &&
          (date.year % 100 != 0 || date.year % 400 == 0));
}

/* Both directions count years from 1 March of year 0, which puts each leap day last. */
enum { LM_DAYS_BEFORE_1970 = 719468 };

static inline int64_t lm_days_from_civil(lm_civil date) {
  static const uint16_t before[16] = {0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
  uint32_t year = (uint32_t)date.year - (date.month < 3), century = year / 100;
  uint32_t days = year * 1461 / 4 - century + century / 4 + before[date.month & 15];
  return (int64_t)days + date.day - 1 - LM_DAYS_BEFORE_1970;
}

static inline lm_civil lm_civil_from_days(int64_t days) {
  uint32_t quarters = 4 * (uint32_t)(days + LM_DAYS_BEFORE_1970) + 3;
  uint32_t century = quarters / 146097, in_century = quarters % 146097 | 3;
  uint32_t in_year = in_century % 1461 / 4, month = (5 * in_year + 2) / 153, early = month >= 10;
  lm_civil date = {(int)(100 * century + in_century / 1461 + early), (int)(month + 3 - 12 * early),
                   (int)(in_year - (153 * month + 2) / 5 + 1)};
  return date;
}

#endif
