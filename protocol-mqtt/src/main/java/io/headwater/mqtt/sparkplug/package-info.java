/**
 * The gateway as a Sparkplug primary host, for the broker and the bridges alike. Any thread may
 * call it. The timestamp of its STATE never falls, even across restarts.
 */
package io.headwater.mqtt.sparkplug;
