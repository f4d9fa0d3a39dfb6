/**
 * Says why a device's data may be missing, from what was heard, the gateway's problems and the
 * store. It runs on a thread of the admin API, and only when somebody asks.
 */
package io.headwater.app.devices;
