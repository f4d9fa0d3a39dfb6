package io.headwater.core.backlog;

import java.io.IOException;

/**
 * Takes the results of a long operation one by one. It may block, and stops the operation by
 * throwing.
 */
@FunctionalInterface
public interface ResultSink<T> {
  void accept(T item) throws IOException;
}
