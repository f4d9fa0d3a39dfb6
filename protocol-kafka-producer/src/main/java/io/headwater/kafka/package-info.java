/**
 * The producer's side of the Kafka protocol: one broker that leads the one partition of every
 * topic.
 *
 * <p>A {@code KafkaConnection} keeps one event loop for life. It cuts bytes into frames, handles
 * them one after another without waiting for their syncs, and answers in the same order. Large or
 * compressed requests are decoded on one worker thread, which also bounds the memory that decoding
 * takes. Only {@code ProducerSequences} and the log's throttle are shared between connections.
 *
 * <p>Produce requests and their records are read here, because Kafka's own readers allocate the
 * counts and lengths that a sender claims, and do not know versions 0 to 2.
 */
package io.headwater.kafka;
