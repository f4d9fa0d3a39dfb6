package io.headwater.zerobus.metered;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.zerobus.flight.FlightFailure;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.headwater.zerobus.flight.FlightTable;
import io.headwater.zerobus.flight.TableEncoding;
import io.headwater.zerobus.metered.TransportChoice.Symptom;
import io.headwater.zerobus.sdk.SdkNetwork;
import java.util.concurrent.CompletableFuture;

/** Gives an Arrow stream its tokens, and decides what its end means for the table's transport. */
record ArrowTable(
    TableName name,
    TableSchema schema,
    TransportChoice choice,
    TableEncoding encoding,
    TableTokens tokens,
    FlightErrors errors,
    SdkNetwork network)
    implements FlightTable {
  @Override
  public CompletableFuture<String> token() {
    return tokens
        .get(name)
        .exceptionallyCompose(
            failure -> {
              choice.forgetFailures();
              return CompletableFuture.failedFuture(network.explain(DeliveryFailure.from(failure)));
            });
  }

  @Override
  public void tokenRefused(String token) {
    tokens.forget(name, token);
  }

  @Override
  public void confirmed(long rowBytes) {
    choice.arrowConfirmed(schema, rowBytes);
  }

  @Override
  public DeliveryFailure ended(FlightFailure why, Progress progress) {
    DeliveryFailure failure = errors.of(name, why);
    Reason reason = why.reason();
    if (reason == Reason.UNSUPPORTED_TABLE) {
      choice.leaveArrowForGood(schema, failure.detail());
    } else if (reason == Reason.UNSUPPORTED_ROWS || FlightErrors.isRefusal(failure)) {
      choice.leaveArrow(schema, failure.detail(), progress.oldestBatchBytes());
    }
    return failure.isRoutine() || reason == Reason.CLOSED
        ? failure
        : failed(reason, failure, progress);
  }

  private DeliveryFailure failed(Reason reason, DeliveryFailure failure, Progress progress) {
    Problem problem = failure.problem();
    // A stream that has worked may end while idle, or with its token. If that is more than routine,
    // the next open says so.
    if (progress.hasConfirmed()
        && problem != Problem.THROTTLED
        && (progress.wasDrained() || problem == Problem.CREDENTIALS)) {
      return failure.reopening(Reopen.AT_ONCE);
    }
    // A fault of the link, the sign-in or the quota says nothing about Arrow.
    if (reason == Reason.NO_CONNECTION
        || problem == Problem.CREDENTIALS
        || problem == Problem.THROTTLED) {
      choice.forgetFailures();
    } else if (!progress.hasConfirmed()) {
      // An unexplained fault may be due to Arrow. JSON mostly meets the other problems as well.
      Symptom unclear = progress.oldestBatchBytes() > 0 ? Symptom.NO_ACK : Symptom.NOT_OPENED;
      Symptom symptom = problem == Problem.OTHER ? Symptom.SERVER_FAULT : unclear;
      if (choice.arrowFailed(schema, failure.detail(), symptom)) {
        return failure.reopening(Reopen.AT_ONCE);
      }
    }
    return network.explain(failure);
  }
}
