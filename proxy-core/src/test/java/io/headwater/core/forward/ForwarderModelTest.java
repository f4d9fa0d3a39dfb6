package io.headwater.core.forward;

import io.headwater.core.testing.ForwardingModel;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestQueue;

/** The model on the queue in memory. */
class ForwarderModelTest extends ForwardingModel {
  @Override
  protected TestQueue openQueue() {
    return new MemoryFixture();
  }
}
