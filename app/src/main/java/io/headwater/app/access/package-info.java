/**
 * The gateway's secrets and limits on access: its key files, the list of clients, the listeners'
 * certificates and the share of open files. Calls that touch a file block, so no event loop makes
 * them. Every file here is for its owner alone, and the list of clients holds only hashes.
 */
package io.headwater.app.access;
