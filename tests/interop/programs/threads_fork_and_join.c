// Threads start threads, and each leaves its list in its parent's frame.
// out: 36
#include <pthread.h>
#include <stdio.h>

#include "list.h"

struct Job {
  long from, to;
  List result;
};

static List append(List front, List back) {
  return front ? cons(front->value, append(front->next, back)) : back;
}

static void* build(void* argument) {
  struct Job* job = argument;
  if (job->from == job->to) {
    job->result = cons(job->from, 0);
    rw_collect();
    return 0;
  }
  long middle = (job->from + job->to) / 2;
  struct Job left = {job->from, middle, 0}, right = {middle + 1, job->to, 0};
  pthread_t thread;
  pthread_create(&thread, 0, build, &left);
  build(&right);
  pthread_join(thread, 0);
  job->result = append(left.result, right.result);
  return 0;
}

int main(void) {
  struct Job job = {1, 8, 0};
  build(&job);
  printf("%ld\n", sum(job.result));
}
