/* For LD_PRELOAD: makes every sync take 10 ms longer, as on a spinning disk. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int slowly(long call, int fd)
{
    nanosleep(&(struct timespec){.tv_nsec = 10L * 1000 * 1000}, nullptr);
    return (int)syscall(call, fd);
}

int fsync(int fd)
{
    return slowly(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return slowly(SYS_fdatasync, fildes);
}
