/**
 * What the broker keeps for a client beyond one connection: its subscriptions, will and QoS 2 ids.
 * Every byte is charged to an owner's share of a bound, so that no client can crowd out the others.
 * The broker's event loop owns all of it.
 */
package io.headwater.mqtt.session;
