package io.headwater.kafka.batch;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import org.apache.kafka.common.protocol.Errors;

/** Why a batch was not stored, in Kafka's terms. The reason is shown to the sender. */
public final class BatchRefusal extends Exception {
  public static final String ONLY_PRODUCERS =
      "Headwater serves only producers: no consumers, transactions or admin calls";

  private static final long serialVersionUID = 1L;

  private final Errors error;
  private final boolean isFromIntake;

  public BatchRefusal(Errors error, String reason) {
    this(error, reason, false);
  }

  private BatchRefusal(Errors error, String reason, boolean isFromIntake) {
    super(reason, null, false, false);
    this.error = error;
    this.isFromIntake = isFromIntake;
  }

  public static BatchRefusal of(Refusal refusal) {
    Errors error =
        switch (refusal.kind()) {
          case UNDECODABLE -> Errors.INVALID_RECORD;
          case NO_TABLE -> Errors.UNKNOWN_TOPIC_OR_PARTITION;
          case UNAUTHENTICATED, FORBIDDEN -> Errors.TOPIC_AUTHORIZATION_FAILED;
          case TOO_LARGE -> Errors.MESSAGE_TOO_LARGE;
          case FULL, UNAVAILABLE -> Errors.KAFKA_STORAGE_ERROR;
        };
    return new BatchRefusal(error, refusal.reason(), true);
  }

  static BatchRefusal invalid(String reason) {
    return new BatchRefusal(Errors.INVALID_RECORD, reason);
  }

  /** Clients retry most errors of a transaction, but hand this one to their caller. */
  public static BatchRefusal transactional() {
    return new BatchRefusal(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED, ONLY_PRODUCERS);
  }

  static BatchRefusal corrupt() {
    return new BatchRefusal(Errors.CORRUPT_MESSAGE, "the batch does not match its CRC");
  }

  public static BatchRefusal tooLarge(String what, long limitBytes) {
    return new BatchRefusal(
        Errors.MESSAGE_TOO_LARGE, what + " is over the limit of " + Sizes.format(limitBytes));
  }

  public Errors error() {
    return error;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** Whether an intake refused it, and so has put it in the list of devices. */
  public boolean isFromIntake() {
    return isFromIntake;
  }

  /** Whether the same batch may succeed when it is sent again. */
  public boolean isRetriable() {
    return error == Errors.KAFKA_STORAGE_ERROR || error == Errors.CORRUPT_MESSAGE;
  }
}
