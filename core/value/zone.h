/* Time zones by region name. A zone lasts as long as the process, and any thread may read it.
 * NULL is UTC. Times and clock readings are microseconds since 1970. */
#ifndef LM_ZONE_H
#define LM_ZONE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lm_zone lm_zone;

/* The zone of a region such as "Europe/Paris", or NULL if there is none of that name. */
const lm_zone *lm_zone_find(const char *name);

/* What the zone's clocks read at `time`. */
int64_t lm_zone_clock(const lm_zone *zone, int64_t time);

/* When the zone's clocks read `clock`. A skipped reading moves forward by the gap; a repeated one
 * is its first occurrence. */
int64_t lm_zone_time(const lm_zone *zone, int64_t clock);

/* The date on which `time` falls. */
int64_t lm_zone_day(const lm_zone *zone, int64_t time);

#ifdef __cplusplus
}
#endif

#endif
