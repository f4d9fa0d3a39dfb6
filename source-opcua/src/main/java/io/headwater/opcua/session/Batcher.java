package io.headwater.opcua.session;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.jspecify.annotations.Nullable;

/** Splits the operations of one service into requests that the server takes. */
public final class Batcher {
  private static final Set<Long> TOO_LARGE =
      Set.of(
          StatusCodes.Bad_TooManyOperations,
          StatusCodes.Bad_RequestTooLarge,
          StatusCodes.Bad_ResponseTooLarge,
          StatusCodes.Bad_TcpMessageTooLarge,
          StatusCodes.Bad_EncodingLimitsExceeded);

  private int size;

  /** One request, which has a result for each operation. */
  @FunctionalInterface
  public interface Request<T, R> {
    List<R> send(List<T> operations) throws UaException;
  }

  Batcher(int size) {
    this.size = size;
  }

  /** Whether a request failed for its size, or for that of its reply. */
  public static boolean isTooLarge(UaException failure) {
    return TOO_LARGE.contains(failure.getStatusCode().value());
  }

  /** A limit of 0 is none. */
  void limitTo(@Nullable Object stated) {
    if (stated instanceof Number limit && limit.longValue() > 0) {
      size = (int) Math.min(size, limit.longValue());
    }
  }

  /** The results, in order. A request is halved if the server has a limit that it did not state. */
  public <T, R> List<R> run(List<T> operations, Request<T, R> request) throws UaException {
    List<R> results = new ArrayList<>(operations.size());
    while (results.size() < operations.size()) {
      int from = results.size();
      List<T> batch = operations.subList(from, Math.min(operations.size(), from + size));
      try {
        results.addAll(request.send(batch));
      } catch (UaException e) {
        if (batch.size() == 1 || !isTooLarge(e)) {
          throw e;
        }
        size = batch.size() / 2;
        continue;
      }
      if (results.size() != from + batch.size()) {
        throw new UaException(StatusCodes.Bad_UnknownResponse, "wrong number of results");
      }
    }
    return results;
  }
}
