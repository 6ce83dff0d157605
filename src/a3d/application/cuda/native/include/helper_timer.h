// The stopwatch that many programs take from NVIDIA's samples. A copy of the application's own comes first.
#pragma once

#if __has_include_next(<helper_timer.h>)
#include_next <helper_timer.h>
#else
#include <time.h>

// Times are in milliseconds. A lap lasts from a start to the next stop.
class StopWatchInterface {
public:
  void start() { since = now(), running = true; }
  void stop() { total += now() - since, laps++, running = false; }
  void reset() { total = 0, laps = 0, since = now(); }
  float getTime() const { return float(running ? total + (now() - since) : total); }
  float getAverageTime() const { return laps ? float(total / laps) : 0.0f; }

private:
  static double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
  }
  double since, total;
  int laps;
  bool running;
};

inline bool sdkCreateTimer(StopWatchInterface **watch) { return *watch = new StopWatchInterface(), true; }
inline bool sdkDeleteTimer(StopWatchInterface **watch) { return delete *watch, *watch = 0, true; }
inline bool sdkStartTimer(StopWatchInterface **watch) { return *watch ? (*watch)->start() : void(), true; }
inline bool sdkStopTimer(StopWatchInterface **watch) { return *watch ? (*watch)->stop() : void(), true; }
inline bool sdkResetTimer(StopWatchInterface **watch) { return *watch ? (*watch)->reset() : void(), true; }
inline float sdkGetTimerValue(StopWatchInterface **watch) { return *watch ? (*watch)->getTime() : 0.0f; }
inline float sdkGetAverageTimerValue(StopWatchInterface **watch) { return *watch ? (*watch)->getAverageTime() : 0.0f; }
#endif
