#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

// The wheel is compiled with the headers of Linux 3.10, but should use these where the kernel has them.
#ifndef F_OFD_SETLK
#define F_OFD_SETLK 37
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
