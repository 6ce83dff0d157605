// Mutual exclusion where there can be threads. Loading the C++ library for it would delay every start of a C program.
#pragma once
#ifdef __linux__
#include <pthread.h>
#endif

namespace a3d {

#ifdef __linux__
class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex); }
  bool try_lock() { return !pthread_mutex_trylock(&mutex); }
  void unlock() { pthread_mutex_unlock(&mutex); }

 private:
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};
#else
struct Mutex {
  void lock() {}
  bool try_lock() { return true; }
  void unlock() {}
};
#endif

class Lock {
 public:
  explicit Lock(Mutex &mutex) : mutex(mutex) { mutex.lock(); }
  ~Lock() { mutex.unlock(); }

 private:
  Mutex &mutex;
};

}  // namespace a3d
