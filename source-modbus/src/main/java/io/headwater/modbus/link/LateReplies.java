package io.headwater.modbus.link;

import io.headwater.modbus.point.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests that one RTU unit may still answer.
 *
 * <p>An RTU reply names no request, and no wait is long enough to rule a late one out. But a reply
 * has a <i>shape</i>, which is its area and its size, and a unit answers in order. So a reply
 * settles the oldest request that it could answer, and all before that. While an open request could
 * be confused with the next, a probe of another shape is sent first, and its reply is thrown away.
 */
final class LateReplies {
  /** How long past its timeout a request is kept. This also bounds how many are. */
  static final Duration LONGEST = Duration.ofSeconds(30);

  private final List<Request> open = new ArrayList<>();

  /** The last reads of two different shapes that brought data, which make the safest probes. */
  private List<Span> answered = List.of();

  private record Request(Span span, boolean isProbe, long expiryNanos) {}

  void sent(Span span, boolean isProbe, long deadlineNanos) {
    open.add(new Request(span, isProbe, deadlineNanos + LONGEST.toNanos()));
  }

  /** Settles by a reply with data in the area last asked. Returns false if no request fits it. */
  boolean settleData(Span asked, int bytes) {
    if (bytes == asked.bytes() && asked.count() > 0) {
      Stream<Span> other = answered.stream().filter(span -> !hasSameShape(span, asked)).limit(1);
      answered = Stream.concat(Stream.of(asked), other).toList();
    }
    return settle(span -> span.area() == asked.area() && span.bytes() == bytes);
  }

  /** Settles by an exception, which has no size and so fits any request of its area. */
  void settleException(Span asked) {
    settle(span -> span.area() == asked.area());
  }

  /** The probe to send before a read, or null if its reply cannot be mistaken. */
  @Nullable Span probeBefore(Span next, long nowNanos) {
    open.removeIf(request -> nowNanos - request.expiryNanos() > 0);
    if (open.stream().noneMatch(request -> isConfusable(request, next))) {
      return null;
    }
    // A probe reads no address that the config does not. The last resort reads none at all.
    return Stream.concat(answered.stream(), Stream.of(new Span(next.area(), next.address(), 1)))
        .filter(probe -> !hasSameShape(probe, next))
        .findFirst()
        .orElse(new Span(next.area(), next.address(), 0));
  }

  private boolean settle(Predicate<Span> fits) {
    for (int i = 0; i < open.size(); i++) {
      if (fits.test(open.get(i).span())) {
        open.subList(0, i + 1).clear();
        return true;
      }
    }
    return false;
  }

  /** An open read of another size may still bring an exception. For probes, that is let pass. */
  private static boolean isConfusable(Request request, Span next) {
    return request.isProbe()
        ? hasSameShape(request.span(), next)
        : request.span().area() == next.area();
  }

  private static boolean hasSameShape(Span one, Span other) {
    return one.area() == other.area() && one.bytes() == other.bytes();
  }
}
