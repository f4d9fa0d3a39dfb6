package io.headwater.core.queue;

import io.headwater.core.model.DeadLetter;

/**
 * A dead letter in the store.
 *
 * @param number rises in the order of arrival
 */
public record FiledDeadLetter(long number, String destination, DeadLetter letter) {}
