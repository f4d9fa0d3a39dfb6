/**
 * The JSON that the admin API, the CLI and exports share: the mapper, one record, and the export
 * file. It runs on the caller's thread. Exports of every earlier release must stay readable.
 */
package io.headwater.app.json;
