package io.headwater.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.core.ApiFuture;
import com.google.api.gax.grpc.GrpcCallContext;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.GetWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.WriteStream;
import com.google.cloud.bigquery.storage.v1.WriteStreamView;
import io.headwater.core.concurrent.Completions;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.egress.Egress;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Writes to each BigQuery table by its default stream. It contacts nobody until the first call. */
public final class BigQueryDestination implements Destination {
  /** gRPC logs a stack trace for each failed look-up. A logger that is not held loses its level. */
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

  /** How long a schema is reused: an open that follows a schema read needs the same answer. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final BigQuerySettings settings;
  private final ForwardSettings link;
  private final GoogleTokens tokens;
  private final ScheduledExecutorService owner =
      new ScheduledThreadPoolExecutor(
          1, new DefaultThreadFactory("bigquery", true), new ThreadPoolExecutor.DiscardPolicy());
  private final InFlightLimit inFlight = new InFlightLimit(owner);
  private final EventLoopGroup io =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("bigquery-io", true), NioIoHandler.newFactory());
  private final AtomicReference<@Nullable DescribedTable> justRead = new AtomicReference<>();
  private final WriteChannel channel;

  /** A table as BigQuery describes it, and the context for calls that append to it. */
  private record DescribedTable(
      TableName table, List<TableFieldSchema> fields, GrpcCallContext call, long nanos) {}

  public BigQueryDestination(BigQuerySettings settings, DestinationContext context) {
    GRPC_LOG.setLevel(Level.OFF);
    Egress egress = new Egress(context.environment(), context.meter());
    this.settings = settings;
    this.link = context.forwarding();
    this.tokens = new GoogleTokens(settings, egress);
    this.channel = new WriteChannel(settings, link, egress, io, owner);
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    DescribedTable read = justRead.getAndSet(null);
    boolean isFresh =
        read != null
            && read.table().equals(table)
            && System.nanoTime() - read.nanos() < FRESH_NANOS;
    return (isFresh ? CompletableFuture.completedFuture(read) : lookUp(table))
        .thenApplyAsync(this::startStream, owner);
  }

  private TableStream startStream(DescribedTable described) {
    TableName table = described.table();
    RowEncoder encoder = new RowEncoder(described.fields());
    RequestCompression compression = new RequestCompression(link.metered());
    AppendStream stream =
        new AppendStream(
            streamName(table), encoder, compression, owner, inFlight, e -> explain(e, table));
    stream.start(client(), compression.applyTo(described.call()));
    return stream;
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return lookUp(table)
        .thenApply(
            described -> {
              justRead.set(described);
              return SchemaAnswer.of(
                  TableSchema.fixed(BigQueryTypes.columns(described.fields()), null));
            });
  }

  private CompletableFuture<DescribedTable> lookUp(TableName table) {
    CompletableFuture<DescribedTable> described =
        tokens.headers().thenComposeAsync(headers -> describe(table, headers), owner);
    return described.exceptionallyCompose(e -> CompletableFuture.failedFuture(explain(e, table)));
  }

  private CompletableFuture<DescribedTable> describe(
      TableName table, Map<String, List<String>> headers) {
    GrpcCallContext call = GrpcCallContext.createDefault().withExtraHeaders(headers);
    GetWriteStreamRequest request =
        GetWriteStreamRequest.newBuilder()
            .setName(streamName(table))
            .setView(WriteStreamView.FULL)
            .build();
    // Google routes a stream to its table's region by this header.
    String route = "write_stream=" + URLEncoder.encode(request.getName(), UTF_8);
    GrpcCallContext routed = call.withExtraHeaders(Map.of("x-goog-request-params", List.of(route)));
    GrpcCallContext timed = call.withTimeoutDuration(link.connectTimeout());
    ApiFuture<WriteStream> answer = client().getWriteStreamCallable().futureCall(request, timed);
    // The task runs once the answer is there, so its get() does not block.
    return Completions.call(task -> answer.addListener(task, Runnable::run), answer::get)
        .thenApply(stream -> checked(stream.getTableSchema().getFieldsList(), table))
        .thenApply(fields -> new DescribedTable(table, fields, routed, System.nanoTime()));
  }

  private List<TableFieldSchema> checked(List<TableFieldSchema> fields, TableName table) {
    String time = settings.timeColumn();
    if (fields.isEmpty()) {
      throw refusal(table + " has no columns", "Give the table a schema.");
    }
    if (time != null
        && BigQueryTypes.columns(fields).stream()
            .noneMatch(c -> c.name().equalsIgnoreCase(time) && c.type() == Scalar.TIMESTAMP)) {
      throw refusal(
          table + " has no TIMESTAMP column " + Text.quote(time),
          "Add the column, or change the destination's time_column.");
    }
    return fields;
  }

  private static CompletionException refusal(String detail, String advice) {
    return new CompletionException(new DeliveryFailure(Problem.TABLE, detail, advice));
  }

  private BigQueryWriteClient client() {
    try {
      return channel.client();
    } catch (IOException | GeneralSecurityException e) {
      throw new CompletionException(
          new DeliveryFailure(
              Problem.OTHER, e.toString(), "Check https_proxy, SSL_CERT_FILE and SSL_CERT_DIR."));
    }
  }

  private DeliveryFailure explain(Throwable cause, TableName table) {
    DeliveryFailure failure = BigQueryFailures.ofCall(cause, table);
    justRead.set(null);
    if (failure.problem() == Problem.CREDENTIALS) {
      tokens.forget();
    } else if (failure.problem() == Problem.TIMEOUT) {
      suspectConnection();
    }
    return failure;
  }

  private static String streamName(TableName table) {
    return "projects/%s/datasets/%s/tables/%s/streams/_default".formatted(table.parts().toArray());
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(
        RowEncoder.MAX_BYTES,
        /* namesRejectedRows= */ true,
        /* isOverUplink= */ true,
        settings.timeColumn());
  }

  @Override
  public void suspectConnection() {
    owner.execute(channel::renew);
  }

  @Override
  public void close() {
    tokens.close();
    owner.execute(channel::close);
    owner.shutdown();
    try {
      owner.awaitTermination(2, TimeUnit.SECONDS);
      io.shutdownGracefully(0, 1, TimeUnit.SECONDS).await(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
