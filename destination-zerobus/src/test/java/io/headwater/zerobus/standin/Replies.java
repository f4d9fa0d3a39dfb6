package io.headwater.zerobus.standin;

import io.vertx.core.buffer.Buffer;
import java.time.Duration;

/** What the server says on a stream, in the messages of one of its two protocols. */
interface Replies {
  Buffer opened(int stream);

  Buffer ack(long upToOffset, long upToRecords);

  Buffer closeSignal(Duration left);
}
