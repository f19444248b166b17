#pragma once

namespace sweep::guardian {

// The main function of a guardian: a small process, one for each slot, that runs the slot's attempts. It
// starts each one, writes its log, notes when each piece of output arrives, and enforces its limits.
//
// It is a subreaper, so every process that a trial forks remains its descendant, even after setsid. It kills
// them all when the trial exits. It does the same when the socket on its standard input closes, which means
// that `sweep` is gone.
int serve();

}  // namespace sweep::guardian
