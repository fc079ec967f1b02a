#include "value/zone.h"

#include <cctz/time_zone.h>

#include <atomic>
#include <cctype>
#include <map>
#include <mutex>

extern "C" {
#include "value/calendar.h"
}

namespace {

/* The days whose offsets are remembered: 1901 to 2079. */
constexpr int64_t FIRST_CACHED = -25000, CACHED_DAYS = 65536;
/* A remembered offset is stored plus BIAS, which leaves room for these two marks. */
constexpr int32_t UNKNOWN = 0, NEAR_A_CHANGE = 1, BIAS = 1 << 20;

cctz::time_point<cctz::seconds> at(int64_t seconds) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(seconds));
}

} // namespace

struct lm_zone {
  cctz::time_zone rules;
  mutable std::atomic<int32_t> offsets[CACHED_DAYS];

  int offset_at(int64_t seconds) const {
    return rules.lookup(at(seconds)).offset;
  }

  /* The offset that holds from a day before `moment` to a day after it, and so for `moment` as a
   * time and as a clock reading. False when it changes then, or is not remembered. */
  bool steady_offset(int64_t moment, int64_t *offset) const {
    int64_t day = lm_day_of(moment);
    if (day < FIRST_CACHED || day >= FIRST_CACHED + CACHED_DAYS)
      return false;
    std::atomic<int32_t> &cached = offsets[day - FIRST_CACHED];
    int32_t known = cached.load(std::memory_order_relaxed);
    if (known == UNKNOWN) {
      known = offset_at((day - 1) * 86400) + BIAS;
      for (int64_t later = day; later <= day + 2; later++)
        if (offset_at(later * 86400) + BIAS != known)
          known = NEAR_A_CHANGE;
      cached.store(known, std::memory_order_relaxed);
    }
    *offset = (known - BIAS) * LM_SECOND;
    return known != NEAR_A_CHANGE;
  }
};

/* cctz also takes paths, "localtime" and fixed offsets. Regions start with a capital. */
static bool is_region_name(const std::string &name) {
  return std::isupper(static_cast<unsigned char>(name[0])) &&
         name.find_first_of(".:") == std::string::npos;
}

const lm_zone *lm_zone_find(const char *name) try {
  static std::mutex lock;
  static auto &zones = *new std::map<std::string, lm_zone *>;
  std::lock_guard<std::mutex> guard(lock);
  auto known = zones.find(name);
  if (known != zones.end())
    return known->second;
  cctz::time_zone rules;
  if (!is_region_name(name) || !cctz::load_time_zone(name, &rules))
    return nullptr;
  /* calloc leaves the cache's pages untouched until they are used. */
  auto *zone = static_cast<lm_zone *>(calloc(1, sizeof(lm_zone)));
  if (!zone)
    return nullptr;
  zone->rules = rules;
  return zones[name] = zone;
} catch (const std::bad_alloc &) {
  return nullptr;
}

int64_t lm_zone_clock(const lm_zone *zone, int64_t time) {
  int64_t offset = 0;
  if (zone && !zone->steady_offset(time, &offset))
    offset = zone->offset_at(lm_floor_divide(time, LM_SECOND)) * LM_SECOND;
  return time + offset;
}

int64_t lm_zone_time(const lm_zone *zone, int64_t clock) {
  int64_t offset = 0;
  if (zone && !zone->steady_offset(clock, &offset)) {
    int64_t seconds = lm_floor_divide(clock, LM_SECOND);
    auto found = zone->rules.lookup(cctz::civil_second(1970, 1, 1) + seconds);
    offset = (seconds - found.pre.time_since_epoch().count()) * LM_SECOND;
  }
  return clock - offset;
}

int64_t lm_zone_day(const lm_zone *zone, int64_t time) {
  return lm_day_of(lm_zone_clock(zone, time));
}
