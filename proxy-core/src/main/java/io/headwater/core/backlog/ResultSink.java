package io.headwater.core.backlog;

import java.io.IOException;

/** Takes a long operation's results one by one. It may block, or throw to stop the operation. */
@FunctionalInterface
public interface ResultSink<T> {
  void accept(T item) throws IOException;
}
