/*
 * Preloaded into a process, changes what its fsync and fdatasync do:
 *
 *   SLOW_DISK_MICROS  each sync takes this much longer, as on an SD card
 *   SLOW_DISK_DIR     while the file "hold" is in this directory a sync waits, and makes the
 *                     file "held"; while "fail" is there it fails; while "skip" is there it
 *                     claims success and does nothing
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int control = -1;
static long delay_micros;

__attribute__((constructor)) static void configure(void) {
  const char *directory = getenv("SLOW_DISK_DIR");
  const char *delay = getenv("SLOW_DISK_MICROS");
  control = directory ? open(directory, O_DIRECTORY | O_CLOEXEC) : -1;
  delay_micros = delay ? atol(delay) : 0;
}

static int is_set(const char *name) {
  return control >= 0 && faccessat(control, name, F_OK, 0) == 0;
}

static int sync_by(long call, int fd) {
  while (is_set("hold")) {
    close(openat(control, "held", O_CREAT | O_WRONLY, 0600));
    usleep(2000);
  }
  if (is_set("fail")) {
    errno = EIO;
    return -1;
  }
  if (delay_micros > 0) {
    usleep(delay_micros);
  }
  return is_set("skip") ? 0 : (int)syscall(call, fd);
}

int fsync(int fd) { return sync_by(SYS_fsync, fd); }

int fdatasync(int fd) { return sync_by(SYS_fdatasync, fd); }
