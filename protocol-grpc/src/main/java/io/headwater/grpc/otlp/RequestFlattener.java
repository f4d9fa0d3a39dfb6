package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.limits.BoundedOutput;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.shape.OtlpRecords;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns one request into rows, within a bound on what it expands to. */
final class RequestFlattener {
  /** The deepest nesting, since writing a value takes a few stack frames for each level. */
  static final int MAX_DEPTH = 200;

  /** A request's rows, with resource and scope in each, may be this many times its size limit. */
  private static final int MAX_REPETITION = 16;

  /** Shared columns that are larger than this go in each record, and not in a header. */
  private static final int MAX_SHARED_BYTES = 16 * Sizes.KB;

  /** The size that a rejected item is charged, so that a request of them is bounded too. */
  private static final int REJECTED_BYTES = 256;

  /** The fields of a resource's group and of a scope's. */
  private static final Set<Integer> GROUP_FIELDS = Set.of(1, 2, 3);

  private static final JsonPart NOTHING = new JsonPart("{}".getBytes(UTF_8), null);

  private final Signal signal;
  private final Limits limits;
  private final Sink sink;
  private final int maxDepth;
  private final JsonFactory factory = new JsonFactory();
  private final long nowNanos = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
  private long heldBytes;
  private long rowBytes;
  private boolean hasItems;

  /** Takes the rows and the rejections of a request. */
  interface Sink {
    /** Takes a row, without the columns that are in the header. */
    void row(byte[] json, List<Header> headers) throws Refusal;

    void rejected(String reason);

    /** Notes a request or a metric that has nothing to store. */
    void empty();
  }

  /** Some columns as a JSON object, or why the rows that need them are rejected. */
  private record JsonPart(byte[] json, @Nullable String rejection) {
    JsonPart plus(JsonPart other) {
      return rejection != null
          ? this
          : new JsonPart(JsonEditor.join(json, other.json), other.rejection);
    }
  }

  /** The columns that a scope's rows share: in {@code headers}, or if too large {@code inline}. */
  private record Scope(@Nullable ProtoView service, List<Header> headers, JsonPart inline) {}

  RequestFlattener(Signal signal, Limits limits, Sink sink) {
    this.signal = signal;
    this.limits = limits;
    this.sink = sink;
    this.maxDepth = Math.min(limits.nestingDepth(), MAX_DEPTH);
    factory.setStreamWriteConstraints(
        StreamWriteConstraints.builder().maxNestingDepth(maxDepth).build());
  }

  void flatten(ProtoView request) throws Malformed, Refusal {
    String unknown =
        request.has(1) ? null : UnknownFields.reasonToReject(signal.label, request, Set.of());
    if (unknown != null) {
      throw Refusal.undecodable("this is no OTLP request for " + signal.path + ": " + unknown);
    }
    for (ProtoView.Cursor resources = request.fields(); resources.next(1); ) {
      ProtoView group = resources.value();
      JsonPart resource = toJson(group, SignalColumns::resource);
      ProtoView service = SignalColumns.serviceName(group);
      charge(resource.json().length, 0);
      if (!group.has(2)) {
        rejectIfUnknown("scopes", group, GROUP_FIELDS);
      }
      for (ProtoView.Cursor scopes = group.fields(); scopes.next(2); ) {
        if (scopes.value().has(2)) {
          flattenItems(scopes.value(), readScope(scopes.value(), resource, service));
        } else {
          rejectIfUnknown(signal.label, scopes.value(), GROUP_FIELDS);
        }
      }
    }
    if (!hasItems) {
      sink.empty();
    }
  }

  /** Rejects a message that lacks its content and has an unknown field. Returns whether it did. */
  private boolean rejectIfUnknown(String content, ProtoView message, Set<Integer> known)
      throws Malformed, Refusal {
    String reason = UnknownFields.reasonToReject(content, message, known);
    if (reason != null) {
      hasItems = true;
      charge(REJECTED_BYTES, 0);
      sink.rejected(reason);
    }
    return reason != null;
  }

  private Scope readScope(ProtoView group, JsonPart resource, @Nullable ProtoView service)
      throws Malformed, Refusal {
    JsonPart shared = resource.plus(toJson(group, columns -> SignalColumns.scope(columns, signal)));
    charge(shared.json().length, 0);
    boolean inHeader = shared.rejection() == null && shared.json().length <= MAX_SHARED_BYTES;
    Header header = OtlpRecords.header((inHeader ? shared : NOTHING).json());
    return new Scope(service, List.of(header), inHeader ? NOTHING : shared);
  }

  private void flattenItems(ProtoView group, Scope scope) throws Malformed, Refusal {
    hasItems = true;
    for (ProtoView.Cursor items = group.fields(); items.next(2); ) {
      ProtoView item = items.value();
      switch (signal) {
        case TRACES -> {
          long start = item.fixed64(SignalColumns.SPAN_START);
          emitRow(scope, item, start, SignalColumns::span, NOTHING);
        }
        case LOGS -> {
          long time = item.fixed64(SignalColumns.LOG_TIME);
          long known = time == 0 ? item.fixed64(SignalColumns.LOG_OBSERVED_TIME) : time;
          emitRow(scope, item, known, SignalColumns::log, NOTHING);
        }
        case METRICS -> flattenPoints(item, scope);
      }
    }
  }

  private void flattenPoints(ProtoView item, Scope scope) throws Malformed, Refusal {
    MetricColumns metric = MetricColumns.read(item);
    if (metric == null || !metric.data().has(1)) {
      boolean rejected =
          metric == null
              ? rejectIfUnknown("a metric's data", item, MetricColumns.DESCRIBING_FIELDS)
              : rejectIfUnknown("data points", metric.data(), MetricColumns.DATA_FIELDS);
      if (!rejected) {
        sink.empty();
      }
      return;
    }
    JsonPart metadata = toJson(item, MetricColumns::metadata);
    for (ProtoView.Cursor points = metric.data().fields(); points.next(1); ) {
      ProtoView point = points.value();
      emitRow(scope, point, point.fixed64(MetricColumns.POINT_TIME), metric::point, metadata);
    }
  }

  private void emitRow(
      Scope scope, ProtoView item, long nanos, ColumnWriter.Members own, JsonPart after)
      throws Malformed, Refusal {
    ColumnWriter.Members all =
        columns -> {
          writeCommonColumns(columns, nanos == 0 ? nowNanos : nanos, scope.service());
          own.write(columns);
        };
    JsonPart row = toJson(item, all).plus(after).plus(scope.inline());
    int sharedBytes = scope.headers().get(0).value().length;
    charge(row.json().length, sharedBytes);
    if (row.rejection() != null) {
      sink.rejected(row.rejection());
    } else if (row.json().length + (long) sharedBytes > limits.recordBytes()) {
      sink.rejected(tooLarge());
    } else {
      sink.row(row.json(), scope.headers());
    }
  }

  private static void writeCommonColumns(
      ColumnWriter columns, long nanos, @Nullable ProtoView service) throws IOException {
    long micros = Long.divideUnsigned(nanos, 1000);
    JsonGenerator json = columns.json();
    json.writeStringField("record_id", recordId(micros).toString());
    json.writeNumberField("time", micros);
    json.writeStringField(
        "date", LocalDate.ofEpochDay(TimeUnit.MICROSECONDS.toDays(micros)).toString());
    json.writeStringField("service_name", service == null ? null : columns.values().text(service));
  }

  /** A version 7 UUID, with the fraction of its millisecond ahead of the random bits. */
  private static UUID recordId(long micros) {
    long high = ((micros / 1000) << 16) | 0x7000 | (micros % 1000 * 4096 / 1000);
    return new UUID(high, UUID.randomUUID().getLeastSignificantBits());
  }

  private JsonPart toJson(ProtoView message, ColumnWriter.Members members) throws Refusal {
    BoundedOutput out = new BoundedOutput(limits.recordBytes());
    String rejection;
    try (JsonGenerator json = factory.createGenerator(out)) {
      json.writeStartObject();
      members.write(
          new ColumnWriter(json, new AnyValueWriter(json, limits.recordBytes()), message));
      json.writeEndObject();
      json.flush();
      return new JsonPart(out.toArray(), null);
    } catch (Malformed e) {
      throw e.refusal();
    } catch (BoundedOutput.Overflow e) {
      rejection = tooLarge();
    } catch (StreamConstraintsException e) {
      rejection = "its row nests deeper than " + maxDepth + " levels";
    } catch (IOException e) {
      rejection = String.valueOf(e.getMessage());
    }
    charge(Math.max(out.size(), REJECTED_BYTES), 0);
    return new JsonPart(NOTHING.json(), rejection);
  }

  private void charge(long held, long repeated) throws Refusal {
    heldBytes += held;
    rowBytes += held + repeated;
    long maxRowBytes = MAX_REPETITION * (long) limits.requestBytes();
    if (heldBytes > limits.requestBytes() || rowBytes > maxRowBytes) {
      long limit = rowBytes > maxRowBytes ? maxRowBytes : limits.requestBytes();
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          "the request's rows are over the limit of " + limit + " bytes: send smaller batches");
    }
  }

  private String tooLarge() {
    return "its row is over the limit of " + limits.recordBytes() + " bytes";
  }
}
