/**
 * The commands of the admin API, grouped by what they act on, and {@link
 * io.headwater.app.api.AdminApi}, which lists them. Each runs on the thread that its kind names.
 * Those on a {@link io.headwater.app.api.StoreContext} also run in the CLI's process while no
 * gateway does.
 */
package io.headwater.app.api;
