package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import java.time.Instant;

/**
 * Why a table's records are being held.
 *
 * @param since the first failure after the last delivery, for display only
 */
public record DeliveryHold(DeliveryFailure failure, Instant since) {}
