#pragma once

namespace sweep::guardian {

// The life of a guardian: a small process, one for each slot, that starts the slot's trials.
//
// It is their subreaper, so whatever a trial forks stays below it and below no other trial's guardian,
// setsid or not. It ends that tree when the trial ends, and when the socket on its standard input
// closes, which is how it learns that the orchestrator is gone.
int serve();

}  // namespace sweep::guardian
