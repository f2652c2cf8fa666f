/* What the recorder writes for each rank while the program runs. `collsim record` then turns these logs into one OTF2
 * archive, so the recorder needs no library but MPI, and sends no message of its own. */

#pragma once

#include <stdint.h>

/* Names the folder for the logs. Each is called RANK.log. */
#define COLLSIM_LOG_FOLDER "COLLSIM_RECORDING"

/* Changes with the layout below. */
enum { LogVersion = 1 };

enum LogKind {
  /* The first entry. `peer` is the number of ranks, and `tag` the version. */
  LogBegin,
  /* `function` gets a name, whose characters take the place of the next entry. */
  LogName,
  /* `communicator` has `peer` members, which follow. Number 0 stands for any intercommunicator. */
  LogCommunicator,
  /* `peer` is a rank of the world. */
  LogMember,
  /* At the wall time `first`, after `second` of computation. Both are in nanoseconds. */
  LogEnter,
  LogLeave,
  /* For messages, `first` is the bytes. */
  LogSend,
  LogReceive,
  LogPostSend,
  LogSendEnded,
  LogPostReceive,
  LogReceiveEnded,
  LogCancelled,
  /* `peer` is the root, `first` the bytes of the rank's own block, and `second` those of all blocks if they differ. */
  LogCollective,
  LogStartCollective,
  LogCollectiveEnded,
  /* Of an alltoallv: one for each peer, in order. */
  LogBlockSent,
  LogBlockReceived,
  /* `function` names something that happened `first` times, and that is not recorded. */
  LogUnrecorded,
  /* The last entry. */
  LogEnd
};

struct LogEntry {
  uint16_t kind;
  uint16_t function;
  uint32_t communicator;
  int32_t peer;
  int32_t tag;
  uint64_t first;
  uint64_t second;
  uint64_t request;
};
