/**
 * The Prometheus metrics. Each scrape reads one status on a worker thread, so no counter is kept
 * here. No label holds a device's name, and the labels for tables are bounded.
 */
package io.headwater.app.metrics;
